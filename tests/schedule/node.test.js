'use strict';
// What explore and virtual time do for Node in particular.

const assert = require('node:assert/strict');
const { execFile } = require('node:child_process');
const { once } = require('node:events');
const net = require('node:net');
const path = require('node:path');
const { test } = require('node:test');
const { promisify } = require('node:util');

const { rondo, rondoPath } = require('../support/rondo');
const { explore, node, ordersOf, plainOnly, replay, script, words } = require('./exploring');

function onVirtualTime(source) {
  const { status, stdout, stderr } = rondo(['run', '--virtual-time', '--', ...script(source)]);
  assert.deepEqual([status, stderr], [0, '']);
  return words(stdout);
}

function explanationOf(source, name) {
  const cwd = path.dirname(script(source, name)[1]);
  const { stdout } = rondo(['explore', '--runs', '2', '--timeout', '100s', '--', node, name], { cwd });
  return /It comes when\n([^]*?) {2}Replay/.exec(stdout)?.[1].trim() ?? stdout;
}

test('a day passes, and every clock agrees with the timers', () => {
  const printed = onVirtualTime(`
    const read = () => [Date.now(), performance.now(), Number(process.hrtime.bigint()) / 1e6];
    const before = read();
    let beats = 0;
    const beating = setInterval(() => beats++, 60_000);
    setTimeout(() => {
      clearInterval(beating);
      console.log(beats, ...read().map((now, i) => Math.round((now - before[i]) / 10)));
    }, 86_400_030);`);
  assert.equal(printed, '1440 8640003 8640003 8640003');
});

test('the date begins on a whole second, so that what is timed by it replays', () => {
  assert.equal(onVirtualTime('console.log(Date.now() % 1000)'), '0');
});

test('the times of files agree with the date', () => {
  const printed = onVirtualTime(`
    const fs = require('node:fs');
    const [one, other] = [__filename + '.1', __filename + '.2'];
    const age = (file) => Math.round((Date.now() - fs.statSync(file).mtimeMs) / 100);
    fs.writeFileSync(one, 'a');
    setTimeout(() => fs.writeFileSync(other, 'b'), 5000);
    setTimeout(() => {
      console.log(age(one), age(other));
      fs.appendFileSync(one, 'c');
      fs.utimesSync(other, 7, 7);
      console.log(age(one), fs.statSync(other).mtimeMs);
    }, 7000);`);
  assert.equal(printed, '70 20 0 7000');
});

test('a near timer comes before a long hash, in a replay too', plainOnly, () => {
  const command = script(`
    require('node:crypto').pbkdf2('a', 'b', 200_000, 64, 'sha512', () => console.log('hash'));
    setTimeout(() => console.log('timer'), 1);`);
  const report = explore(['--runs', 2], command);
  assert.deepEqual(ordersOf(report), ['timer hash']);
  const { stdout, stderr } = replay(report.outcomes[0].schedule, command);
  assert.deepEqual([stdout, stderr], ['timer\nhash\n', '']);
});

test('a busy wait ends, and a worker, a child and sleep share the clock', plainOnly, () => {
  const printed = onVirtualTime(`
    const began = Date.now();
    const say = (name) => () => console.log(name, Math.round((Date.now() - began) / 3_600_000));
    while (Date.now() < began + 50);
    const wait = (hours) => 'setTimeout(() => {}, ' + hours * 3_600_000 + ')';
    new (require('node:worker_threads').Worker)(wait(3), { eval: true }).on('exit', say('worker'));
    require('node:child_process').execFile(process.execPath, ['-e', wait(2)], say('child'));
    require('node:child_process').exec('sleep 3600', say('sleep'));`);
  assert.equal(printed, 'sleep 1 child 2 worker 3');
});

test('the clock waits for a server outside, so that an honest timeout does not fire', plainOnly, async () => {
  const server = net.createServer((socket) => setTimeout(() => socket.end('answer'), 100));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const client = script(`
    const socket = require('node:net').connect(${server.address().port}, '127.0.0.1');
    socket.setTimeout(100_000, () => process.exit(1)).pipe(process.stdout);`);
  const { stdout } = await promisify(execFile)(rondoPath, ['run', '--virtual-time', '--', ...client]);
  assert.equal(stdout, 'answer');
});

test('a failure is shrunk to its cause, and told by file and line', () => {
  const explanation = explanationOf(
    `const fs = require('node:fs');
    let loaded = false;
    fs.stat(__filename, () => (loaded = true));
    fs.access(__filename, () => {});
    setTimeout(() => (process.exitCode = loaded ? 0 : 1), 5);`,
    'cache.js',
  );
  assert.equal(explanation, 'the stat at cache.js:3 finished after the timer at cache.js:5');
});

test('operations on one line are told apart, in a module too', plainOnly, () => {
  const explanation = explanationOf(
    `import { stat } from 'node:fs';
    for (const name of 'ab') stat('.', () => console.log(name));`,
    'both.mjs',
  );
  assert.equal(explanation, 'the 1st stat at both.mjs:2 finished after the 2nd stat at both.mjs:2');
});

test('main code that exits or throws has an outcome', plainOnly, () => {
  assert.equal(explore([], script('process.exit(0)')).status, 0);
  const { outcomes, stderr } = explore([], script('throw new Error()'));
  assert.deepEqual(outcomes.map(({ exit }) => exit), [1]);
  assert.match(stderr, /usual order fails too/);
});

test('a slow turn may pass more than one timer', plainOnly, () => {
  const command = script(`
    setTimeout(() => console.log('a'), 1);
    setTimeout(() => console.log('b'), 2);
    setImmediate(() => console.log('immediate'));`);
  const orders = ordersOf(explore(['--max-delay', '2ms', '--runs', 60], command));
  assert.deepEqual(orders.sort(), ['a b immediate', 'a immediate b', 'immediate a b']);
});

test("a shell's writes may come apart, but one write does not", plainOnly, () => {
  const chunksOf = (line) => {
    const command = script(`
      const child = require('node:child_process').spawn('sh', ['-c', ${JSON.stringify(line)}]);
      child.stdout.on('data', (chunk) => console.log(String(chunk).replaceAll('\\n', '/')));`);
    return ordersOf(explore(['--runs', 2], command));
  };
  assert.deepEqual(chunksOf('echo ab; echo cd'), ['ab/cd/', 'ab/ cd/']);
  assert.deepEqual(chunksOf('printf a; printf "b\\nc"; printf defg'), ['ab/cdefg', 'a b/c defg']);
  assert.deepEqual(chunksOf('printf "ab\\ncd\\n"'), ['ab/cd/']);
  assert.deepEqual(chunksOf('exec printf abcd'), ['abcd']);
});

test('a timer may come before the news of a changed file', plainOnly, () => {
  const command = script(`
    const fs = require('node:fs');
    fs.watch(__filename, () => process.exit(0));
    fs.utimesSync(__filename, 1, 1);
    setTimeout(() => process.exit(1), 5);`);
  assert.deepEqual(explore(['--runs', 2], command).outcomes.map(({ exit }) => exit), [0, 1]);
});

test('a short write is read whole, unless --split says otherwise, which a token keeps', plainOnly, () => {
  const command = script(`
    const net = require('node:net');
    const server = net.createServer((socket) => {
      socket.on('data', (chunk) => console.log(String(chunk)));
      server.close();
    });
    server.listen(0, '127.0.0.1', () => net.connect(server.address().port, '127.0.0.1').end('abcdef'));`);
  assert.deepEqual(ordersOf(explore(['--runs', 1], command)), ['abcdef']);
  const [cut] = explore(['--runs', 1, '--split'], command).outcomes;
  assert.equal(cut.stdout, 'a\nbc\nde\nf\n');
  assert.equal(replay(cut.schedule, command).stdout, cut.stdout);
});

test('a long write is cut after a segment, unless --no-split says not to', plainOnly, () => {
  const command = script(`
    const net = require('node:net');
    const server = net.createServer((socket) => {
      socket.on('data', (chunk) => console.log(chunk.length));
      server.close();
    });
    server.listen(0, '127.0.0.1', () => net.connect(server.address().port, '127.0.0.1').end(Buffer.alloc(40000)));`);
  assert.deepEqual(ordersOf(explore(['--runs', 1], command)), ['32768 7232']);
  assert.deepEqual(ordersOf(explore(['--runs', 1, '--no-split'], command)), ['40000']);
});
