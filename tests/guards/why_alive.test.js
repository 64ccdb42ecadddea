'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { backends, sanitizer, testProgram } = require('../support/rondo');
const { script, someBackends, start } = require('./running');

const leaky = script('leaky.js', `
  const net = require('net');
  const server = net.createServer(ready).listen(0, '127.0.0.1', () => {
    net.connect(server.address().port, '127.0.0.1', ready);
  });
  setInterval(() => {}, 600000);
  require('timers/promises').setTimeout(700000);
  require('child_process').spawn('cat', { stdio: ['pipe', 'ignore', 'ignore'] });
  process.stdin.resume();
  setInterval(() => {}, 1000).unref();
  clearTimeout(setTimeout(() => {}, 1000));
  net.createServer().listen(0, '127.0.0.1').unref();
  let waiting = 2;
  function ready() { if (!--waiting) console.log('ready'); }`);

const LEAKS = [
  'child process N, made at leaky.js:7',
  'interval of 600000 ms, made at leaky.js:5',
  'pipe (stdin), made at leaky.js:8',
  'tcp connection with 127.0.0.1:N, made at leaky.js:2',
  'tcp connection with 127.0.0.1:N, made at leaky.js:3',
  'tcp server on 127.0.0.1:N, made at leaky.js:2',
  'timer of 700000 ms, made at leaky.js:6',
];

// The lines of each list in a text, sorted, and without what varies.
function listsIn(text) {
  const plain = text.replace(/\/\S+\//g, '').replace(/(process |\.1:)\d+/g, '$1N');
  const lists = plain.matchAll(/is kept alive by:\n((?: {2}.*\n)+)/g);
  return [...lists].map(([, lines]) => lines.trim().split('\n  ').sort());
}

async function startReady(t, args) {
  const running = start(t, args);
  await running.until('stdout', /ready/);
  return running;
}

for (const backend of someBackends())
  test(`the handles that keep a process alive are listed, with where each was made (${backend})`, async (t) => {
    const running = await startReady(t, ['run', '--backend', backend, '--why-alive', ...leaky]);
    running.child.kill('SIGUSR2');
    await running.until('stderr', /700000.*\n/);
    assert.equal(await running.end('SIGTERM'), 'SIGTERM');
    assert.deepEqual(listsIn(running.stderr), [LEAKS, LEAKS]);
    assert.equal(running.stdout, 'ready\n');
  });

for (const backend of someBackends())
  test(`an interrupted trace ends with the list (${backend})`, async (t) => {
    const running = await startReady(t, ['trace', '--backend', backend, '--', ...leaky]);
    assert.equal(await running.end('SIGINT'), 'SIGINT');
    assert.deepEqual(listsIn(running.stderr.split('ended by SIGINT')[1]), [LEAKS], running.stderr);
  });

for (const command of [['run', '--why-alive'], ['trace']])
  test(`rondo ${command[0]} gives a stuck file operation the line of its call`, async (t) => {
    const source = `const fs = require('fs'), fifo = __filename + process.pid;
      require('child_process').execFileSync('mkfifo', [fifo]);
      fs.stat(fifo, () => {
        fs.readFile(fifo, () => {});
        fs.open(fifo, () => {});
        fs.stat(fifo, () => console.log('ready'));
      });`;
    const running = await startReady(t, [...command, '--', ...script('fifo.js', source)]);
    assert.equal(await running.end('SIGINT'), 'SIGINT');
    const places = listsIn(running.stderr).at(-1).map((line) => line.split('made at ')[1]);
    assert.deepEqual(places.sort(), ['fifo.js:4', 'fifo.js:5'], running.stderr);
  });

test('rondo trace gives a line to a promisified call that nothing has led to', async (t) => {
  const source = `import fs from 'fs'; import { promisify } from 'util'; import { execFileSync } from 'child_process';
    const fifo = process.argv[1] + process.pid;
    execFileSync('mkfifo', [fifo]);
    await promisify(fs.stat)(fifo);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      promisify(fs.open)(fifo, 'r');
      port1.close();
      setImmediate(() => console.log('ready'));
    };
    port2.postMessage(0);`;
  const running = await startReady(t, ['trace', '--', ...script('promisified.mjs', source)]);
  assert.equal(await running.end('SIGINT'), 'SIGINT');
  assert.match(running.stderr, /file operation, made at \S+promisified\.mjs:7\n/);
});

test('a worker is listed, and gives its own list', { skip: Boolean(sanitizer) }, async (t) => {
  const command = script('worker.js', `
    const { Worker, isMainThread } = require('worker_threads');
    if (isMainThread) new Worker(__filename);
    else setInterval(() => {}, 600000), require('fs').writeSync(1, 'ready');`);
  const running = await startReady(t, ['run', '--why-alive-signal', 'sigquit', ...command]);
  running.child.kill('SIGQUIT');
  await running.until('stderr', /\d\) is kept alive by:\n(.*\n)* {2}worker 1, made at \S+worker\.js:2\n/);
  await running.until('stderr', /worker 1\) is kept alive by:\n(.*\n)* {2}interval .*worker\.js:3\n/);
});

test("the program's own handlers still get their signals", { skip: Boolean(sanitizer) }, async (t) => {
  const command = script('handlers.js', `
    const timer = setInterval(() => {}, 600000);
    process.on('SIGUSR2', () => console.log('usr2'));
    process.on('SIGINT', () => { clearInterval(timer); process.exitCode = 3; });
    console.log('ready');`);
  const running = await startReady(t, ['run', '--why-alive', ...command]);
  running.child.kill('SIGUSR2');
  await running.until('stdout', /usr2/);
  assert.equal(await running.end('SIGINT'), 3);
  const list = ['interval of 600000 ms, made at handlers.js:1'];
  assert.deepEqual(listsIn(running.stderr), [list, list]);
});

const removals = {
  'after the loop has begun': 'process.on(SIGNAL, listener); setTimeout(remove, 1);',
  'in the main code': 'process.on(SIGNAL, listener); remove();',
  'twice': 'setTimeout(() => { process.on(SIGNAL, listener).off(SIGNAL, listener); setTimeout(() => remove(process.once(SIGNAL, listener)), 1); }, 1);',
};

for (const [index, [when, source]] of Object.entries(removals).entries())
  test(`an interruption gives the list once a listener was added and removed ${when}`, { skip: Boolean(sanitizer) && index > 0 }, async (t) => {
    const signal = index % 2 ? 'SIGTERM' : 'SIGINT';
    const command = script('removed.js', `
      setInterval(() => {}, 600000);
      const SIGNAL = '${signal}', listener = () => {};
      function remove() { process.off(SIGNAL, listener); setTimeout(() => setImmediate(console.log, 'ready'), 1); }
      ${source}`);
    const running = await startReady(t, ['run', '--why-alive', ...command]);
    assert.equal(await running.end(signal), signal);
    // The listener's handle may still be closing.
    assert.deepEqual(listsIn(running.stderr).map((list) => list.filter((line) => line !== 'close')), [['interval of 600000 ms, made at removed.js:1']]);
  });

test('a program that signals itself runs no further', { skip: Boolean(sanitizer) }, async (t) => {
  const source = `setImmediate(() => { process.kill(process.pid, 'SIGINT'); console.log('after'); });`;
  const running = start(t, ['run', '--why-alive', ...script('self.js', source)]);
  assert.deepEqual([await running.end(), running.stdout], ['SIGINT', '']);
});

for (const backend of backends) {
  const flags = ['run', '--backend', backend, '--why-alive'];
  for (const name of ['stuck_program', 'stuck_static_program'])
    test(`${name} names the function that made a timer (${backend})`, async (t) => {
      const running = await startReady(t, [...flags, testProgram('guards', name)]);
      assert.equal(await running.end('SIGINT'), 'SIGINT');
      assert.match(running.stderr, /by:\n {2}interval of 600.00 s, made at forget_a_timer \(.*\n$/);
    });

  test(`a loop that is stuck does not put off an interruption for long (${backend})`, async (t) => {
    const running = await startReady(t, [...flags, testProgram('guards', 'stuck_program'), 'block']);
    assert.equal(await running.end('SIGINT'), 'SIGINT');
  });
}
