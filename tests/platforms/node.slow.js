'use strict';
// Official Node for the other processor, under qemu: `make test-platforms`. Nothing here counts on
// its speed, which is a small fraction of the real one.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');

const { assertPrints } = require('../cli/expect');
const observed = require('../orders/observed.json');
const { makeProject } = require('../packages/outside');
const { run, sourceDir } = require('../support/rondo');
const { emulated } = require('./platforms');

const cwd = makeProject();
const orders = path.join(sourceDir, 'tests/orders');
const oneLine = (text) => text.trim().split('\n').join(' ');

function onRondo(words, args, env) {
  return run(emulated.rondo, [...words, '--', emulated.node, ...args], { cwd, env, timeout: 600_000 });
}

// What --stats prints shows that the loop was rondo's.
function outputOnRondo(args, env) {
  const { status, stdout, stderr } = onRondo(['run', '--stats'], args, env);
  assert.equal(status, 0, stderr);
  assert.match(stderr, /^rondo: .* turns/s);
  return stdout;
}

for (const [file, legal] of Object.entries(observed)) {
  test(`${file} gives a legal order`, () => {
    const order = oneLine(outputOnRondo([path.join(orders, file)]));
    assert.ok(order in legal, order);
  });
}

for (const size of ['4096', '16384', '65536']) {
  test(`it serves HTTP with pages of ${size} bytes`, () => {
    assert.match(outputOnRondo(['app.js'], { QEMU_PAGESIZE: size }), /^hello\n/);
  });
}

test('its workers and its children are on rondo too', () => {
  const worker = `new worker_threads.Worker('require("fs").promises.stat("/").then(() => console.log("worker"))', { eval: true })`;
  const child = `child_process.spawn(process.execPath, ['-e', process.argv[1]], { stdio: 'inherit' })`;
  const { stdout, stderr } = onRondo(['run', '--stats'], ['-e', child, worker]);
  assert.equal(stdout, 'worker\n');
  assert.ok(stderr.match(/ turns/g).length >= 2, stderr);
});

test("it runs this machine's shell, which is for another processor", () => {
  assertPrints(onRondo(['run'], ['-p', `child_process.execSync('echo "[$LD_PRELOAD]"').toString()`]), '[]\n\n');
});

test('trace names its lines', () => {
  assert.equal(onRondo(['trace', '-o', 'trace.json'], ['app.js']).status, 0);
  assert.match(run(emulated.rondo, ['trace', '--from', 'trace.json'], { cwd }).stdout, /poll .*app\.js:\d+/);
});

test('the watchdog names the line that blocks', () => {
  const source = 'setTimeout(function block() {\n  for (const end = Date.now() + 5000; Date.now() < end; );\n}, 1);\n';
  fs.writeFileSync(path.join(cwd, 'blocked.js'), source);
  const { status, stderr } = onRondo(['run', '--warn-blocked', '1s'], ['blocked.js']);
  assert.equal(status, 0);
  assert.match(stderr, /block .*blocked\.js:[12]/);
});

test('explore finds both orders of a race, and each replays', () => {
  const file = 'racy-timer-or-immediate.js';
  const args = [path.join(orders, file)];
  const { outcomes } = JSON.parse(onRondo(['explore', '--runs', '8', '--timeout', '5m', '--json'], args).stdout);
  assert.deepEqual(outcomes.map(({ stdout }) => oneLine(stdout)).sort(), Object.keys(observed[file]).sort());
  for (const { schedule, stdout } of outcomes) assertPrints(onRondo(['run', '--schedule', schedule], args), stdout);
});
