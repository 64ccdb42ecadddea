'use strict';
// Explore raises no alarm for a correct program, and claims no more than it knows.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');

const { rondo, rondoPath, run, tempDir } = require('../support/rondo');
const { explore, plainOnly, replay, script } = require('./exploring');

const HEAD = "const fs = require('fs'), children = require('child_process'), ok = require('assert').ok;";

const correct = {
  'a child that is not Node shares the date, and so do files': `
    setTimeout(() => {
      const before = Date.now(), shown = Number(children.execSync('date +%s%3N; touch ' + __filename + '.new'));
      for (const time of [shown, fs.statSync(__filename + '.new').mtimeMs]) ok(time > before - 20 && time < Date.now() + 20);
    }, 60_000);`,
  "an only child's message comes before its exit": `
    if (process.send) return process.send('bye', () => process.exit());
    let heard;
    children.fork(__filename).on('message', (message) => (heard = message)).on('exit', () => ok(heard));`,
  'thousands of calls in flight are no hang': `
    for (let i = 0; i < 4000; i++) fs.access('.', (error) => ok(!error));`,
  "a child's own alarm comes before a far timeout": `
    children.execFile('timeout', ['0.05', 'cat'], { timeout: 20_000 }, (error) => ok(error.code === 124));`,
  'a timeout of 100 ms does not fire, even behind short timers': `
    const limit = setTimeout(() => ok(false), 100);
    const nag = setInterval(Object, 30);
    fs.readFile(__filename, () => [limit, nag].forEach(clearTimeout));`,
};

for (const [name, source] of Object.entries(correct))
  test(name, plainOnly, () => {
    const { status, outcomes } = explore(['--runs', process.env.RONDO_TEST_FULL ? 100 : 5], script(HEAD + source));
    assert.equal(status, 0, JSON.stringify(outcomes));
  });

test('not every order was tried if the program has read the date, drawn a number or kept a weak reference', plainOnly, () => {
  const isComplete = (code) => explore(['--runs', 12], script(`${code}; setImmediate(Object);`)).complete;
  assert.deepEqual(['0', 'Date.now()', 'Math.random()', 'new WeakRef({})'].map(isComplete), [true, false, false, false]);
});

test('nor if its output depends on what a schedule does not control', plainOnly, () => {
  const { outcomes, complete } = explore(['--runs', 12], script('setImmediate(console.log, process.pid)'));
  assert.deepEqual([outcomes.length > 1, complete], [true, false]);
});

test('keys are never drawn from a pinned seed, and a plain run pins nothing', plainOnly, () => {
  const command = script(`
    const crypto = require('crypto'), fs = require('fs'), id = crypto.randomUUID();
    console.log(id, crypto.generateKeySync('aes', { length: 128 }).export().toString('hex'), crypto.createECDH('prime256v1').generateKeys('hex'));
    if (!fs.existsSync(__filename + '.id')) fs.writeFileSync(__filename + '.id', id);
    process.exitCode = Number(id === fs.readFileSync(__filename + '.id', 'utf8'));`);
  const { schedule } = explore(['--runs', 2, '--by', 'exit'], command).outcomes[1];
  const repeated = (once) => {
    const [first, second] = [once(), once()].map(({ stdout }) => stdout.split(' '));
    return first.map((word, i) => word === second[i]);
  };
  assert.deepEqual(repeated(() => replay(schedule, command)), [true, false, false]);
  assert.deepEqual(repeated(() => rondo(['run', '--virtual-time', '--', ...command])), [false, false, false]);
});

test('an interrupted sleep reports the time that is left', plainOnly, () => {
  const command = script(`
    const child = require('child_process').spawn('sleep', ['10']), began = Date.now();
    setTimeout(() => child.kill('SIGSTOP'), 4000);
    setTimeout(() => child.kill('SIGCONT'), 4001);
    child.on('exit', () => console.log(String(Math.round((Date.now() - began) / 1000))));`);
  assert.equal(rondo(['run', '--virtual-time', '--', ...command]).stdout, '10\n');
});

test('a process that outlives its run goes on in real time', plainOnly, async () => {
  const beats = path.join(tempDir(), 'beats');
  const command = script(`
    const beat = "setInterval(() => fs.appendFileSync(process.argv[1], '.'), 100); setTimeout(process.exit, 1000)";
    require('child_process').spawn(process.execPath, ['-e', beat, ${JSON.stringify(beats)}], { detached: true, stdio: 'ignore' }).unref();`);
  fs.writeFileSync(beats, '');
  const began = performance.now();
  assert.equal(rondo(['run', '--virtual-time', '--', ...command]).status, 0);
  while (fs.statSync(beats).size < 5) await sleep(20);
  assert(performance.now() - began >= 400);
});

const inSmallTmp = ['-rm', 'sh', '-c', 'mount -t tmpfs -o size=16k none "$TMPDIR" && exec "$@"', 'sh'];
const canMount = run('unshare', [...inSmallTmp, 'true'], { env: { TMPDIR: tempDir() } }).status === 0;

test('a full TMPDIR is an error that names it', { skip: !canMount && 'no mount namespace' }, () => {
  const { status, stderr } = run('unshare', [...inSmallTmp, rondoPath, 'explore', '--', ...script('')], { env: { TMPDIR: tempDir() } });
  assert.equal(status, 2);
  assert.match(stderr, /^rondo: cannot make a file .*: No space left on device; set TMPDIR\n$/);
});
