'use strict';
// The tick limit, the statistics, and the values of all the guards' flags.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { backends, rondo, sanitizer, testProgram } = require('../support/rondo');
const { script, someBackends, start } = require('./running');

const chains = script('chains.js', `
  const assert = require('assert');
  const store = new (require('async_hooks').AsyncLocalStorage)();
  assert.throws(() => process.nextTick('no function'), { code: 'ERR_INVALID_ARG_TYPE' });
  const order = [];
  for (let i = 1; i <= 7; i++) store.run(i, process.nextTick, (n) => order.push(n + '' + store.getStore()), i);
  Promise.resolve().then(() => order.push('promise'));
  setImmediate(() => order.push('immediate'));

  let waiting = 2;
  setTimeout(() => waiting--, 5);
  require('fs').readFile(__filename, () => waiting--);
  process.nextTick(function again() { if (waiting) process.nextTick(again); });
  process.on('exit', () => console.log(order.join(' ')));`);

for (const backend of someBackends())
  test(`timers and I/O get through endless ticks, which keep their order and context (${backend})`, () => {
    const result = rondo(['run', '--backend', backend, '--max-ticks-per-iteration', '3', ...chains]);
    const stdout = '11 22 33 promise 44 55 66 immediate 77\n';
    assert.deepEqual(result, { status: 0, signal: null, stdout, stderr: '' });
  });

test('ticks below the limit keep their usual order', { skip: Boolean(sanitizer) }, () => {
  const { stdout } = rondo(['run', '--max-ticks-per-iteration=1,000', ...chains]);
  assert.equal(stdout, '11 22 33 44 55 66 77 promise immediate\n');
});

const counted = script('counted.js', `
  require('child_process').execSync('true');
  let left = 5;
  (function next() {
    if (left--) require('fs').stat(__filename, next);
    else setTimeout(() => process.exit(4), 20);
  })();`);

for (const backend of someBackends())
  test(`--stats tells of the one loop that runs JavaScript (${backend})`, () => {
    const { status, stdout, stderr } = rondo(['run', '--backend', backend, '--stats', ...counted]);
    const lines = [
      /^rondo: node \(pid \d+\) statistics:/,
      new RegExp(` {2}back end: +(?:io_)?${backend}`),
      / {2}turns: +[1-9]\d*/,
      / {2}callbacks: +\d+ \(timers [1-9], pending 0, idle 0, prepare \d+, poll \d+, check \d+, close \d\)/,
      / {2}busy: +[\d.]+ m?s \(\d+%\)/,
      / {2}idle: +[\d.]+ m?s \(\d+%\)/,
      / {2}file operations: (\d) inline, (\d) in the pool\n$/,
    ];
    const found = new RegExp(lines.map((line) => line.source).join('\n')).exec(stderr);
    assert.ok(found, stderr);
    assert.deepEqual([status, stdout, Number(found[1]) + Number(found[2])], [4, '', 5]);
  });

for (const backend of backends)
  test(`--stats is printed when a program is interrupted (${backend})`, async (t) => {
    const running = start(t, ['run', '--backend', backend, '--stats', testProgram('guards', 'stuck_program')]);
    await running.until('stdout', /ready/);
    assert.equal(await running.end('SIGINT'), 'SIGINT');
    assert.match(running.stderr, /statistics:\n[^]*callbacks: +1 \(.*check 1,/);
  });

test("--stats tells of a worker's loop too", () => {
  const command = script('parent.js', "new (require('worker_threads').Worker)('', { eval: true });");
  const { stderr } = rondo(['run', '--stats', ...command]);
  const headings = stderr.match(/^rondo: .*/gm).map((line) => line.replace(/pid \d+/, 'pid N'));
  assert.deepEqual(headings, ['rondo: node (pid N, worker 1) statistics:', 'rondo: node (pid N) statistics:']);
});

test('values read as people type them', () => {
  const given = (flag, value, variable) => rondo(['run', flag, value, 'sh', '-c', `printf %s "$${variable}"`]).stdout;
  for (const text of ['100', '0.1s', '100 ms'])
    assert.equal(given('--warn-blocked', text, 'RONDO_WARN_BLOCKED_NS'), '100000000');
  for (const text of ['1000', '1_000', '1,000', '1e3', ' 1000 '])
    assert.equal(given('--max-ticks-per-iteration', text, 'RONDO_MAX_TICKS'), '1000');
  for (const text of ['QUIT', 'SIGQUIT', 'quit', '3'])
    assert.equal(given('--why-alive-signal', text, 'RONDO_WHY_ALIVE_SIGNAL'), '3');
});

test('a wrong value is refused before the command starts', () => {
  for (const [args, message] of [
    [['--warn-blocked', '--'], /--warn-blocked: '--' is not a duration/],
    [['--warn-blocked', '100mb'], /unknown unit/],
    [['--warn-blocked', '0.1'], /at least 1ms, not '0.1'; a number alone is milliseconds/],
    ...['0', '-1', '1.5', '1.000', '1,5', 'many', '', '1e99'].map((text) => [
      ['--max-ticks-per-iteration', text],
      /needs a whole number/,
    ]),
    [['--why-alive-signal', 'KILL'], /needs USR2, QUIT/],
  ]) {
    const { status, stdout, stderr } = rondo(['run', ...args, 'echo', 'started']);
    assert.match(stderr, message);
    assert.deepEqual([status, stdout], [2, '']);
  }
});
