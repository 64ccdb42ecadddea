'use strict';
// The contract of `rondo explore` and of replay, on C programs, which start quickly.

const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { text } = require('node:stream/consumers');
const { test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');

const { backends, rondo, rondoPath, run, tempDir, testProgram } = require('../support/rondo');
const { explore, ordersOf, plainOnly, replay } = require('./exploring');

const race = [testProgram('schedule', 'race_program')];
const stats = (count) => [testProgram('schedule', 'stats_program'), String(count)];

// Releases that read format 1 must go on giving this order of four stats for it.
const STORED = { token: 'r1-805jbww92wkg7cgf30r01wg739200gk2we1g1pbp30', order: 'dcba' };

test('one successful outcome gives 0, and JSON with just the promised fields', () => {
  const { status, stdout, stderr } = rondo(['explore', '--json', '--', ...stats(1)]);
  const { runs, outcomes } = JSON.parse(stdout);
  assert.match(outcomes[0].schedule, /^r2-[0-9a-z]{8,40}$/);
  assert.deepEqual(JSON.parse(stdout), {
    runs,
    complete: true,
    outcomes: [{ stdout: 'a', exit: 0, count: runs, schedule: outcomes[0].schedule, firstRun: 2, reason: null }],
    runner: null,
    tests: [],
  });
  assert.deepEqual([status, stderr], [0, '']);
});

test('one failing outcome gives 1, and a signal is named', () => {
  const { status, outcomes } = explore(['--runs', 2], ['sh', '-c', '"$@"; kill -9 $$', 'sh', ...stats(1)]);
  assert.deepEqual([status, outcomes.length, outcomes[0].exit, outcomes[0].signal], [1, 1, 137, 9]);
});

for (const backend of backends) {
  test(`a small program is searched whole, and each token gives its order, with ${backend}`, () => {
    const options = { env: { RONDO_BACKEND: backend } };
    const report = explore([], stats(3), options);
    assert.deepEqual([report.status, report.complete, ordersOf(report)[0]], [1, true, 'abc']);
    assert.deepEqual(ordersOf(report).sort(), ['abc', 'acb', 'bac', 'bca', 'cab', 'cba']);
    assert.equal(report.outcomes.reduce((sum, { count }) => sum + count, 0), report.runs);
    for (const { schedule, stdout } of report.outcomes) {
      assert.deepEqual(replay(schedule, stats(3), options), { status: 0, signal: null, stdout, stderr: '' });
    }
  });
}

test('a search that was cut short does not call itself complete', () => {
  const { runs, complete } = explore(['--runs', 3], stats(3));
  assert.deepEqual([runs, complete], [3, false]);
});

test('a seed gives the same report with any number of jobs, and another seed another', plainOnly, () => {
  const search = (seed, jobs) => explore(['--runs', 12, '--seed', seed, '--jobs', jobs], stats(7));
  const first = search(7, 1);
  assert.deepEqual(search(7, 3), first);
  assert.notDeepEqual(search(8, 2), first);
});

test('shards share out the orders', plainOnly, () => {
  const [one, two] = ['1/2', '2/2'].map((shard) => new Set(ordersOf(explore(['--runs', 9, '--shard', shard], stats(3)))));
  assert.equal(new Set([...one, ...two]).size, 6);
  assert.notDeepEqual(one, two);
});

test('--by exit sets the output aside', () => {
  const { status, outcomes } = explore(['--by', 'exit', '--runs', 4], stats(3));
  assert.deepEqual([status, outcomes.length, outcomes[0].count], [0, 1, 4]);
});

test('an output that is new each time leads to advice', plainOnly, () => {
  const { stderr } = explore(['--runs', 8, '--jobs', 1], ['sh', '-c', '"$@"; echo $$', 'sh', ...stats(7)]);
  assert.match(stderr, /--by exit/);
});

test('--max-delay says whether a stat may lose against a timer of 5 ms', () => {
  assert.deepEqual(ordersOf(explore(['--runs', 2], race)), ['stat timer', 'timer stat']);
  const bounded = explore(['--max-delay', '2ms'], race);
  assert.deepEqual([bounded.complete, ordersOf(bounded)], [true, ['stat timer']]);
});

test('a run that hangs is an outcome', () => {
  const { status, complete, outcomes } = explore(['--runs', 2], [...race, 'then hang']);
  assert.deepEqual([status, complete], [1, false]);
  assert.deepEqual(outcomes.map(({ exit, hung }) => [exit, hung]), [[0, undefined], [124, true]]);
});

test('--timeout ends a run that never would', plainOnly, () => {
  const command = ['sh', '-c', '"$@"; exec tail -f /dev/null', 'sh', ...stats(1)];
  const { status, outcomes } = explore(['--runs', 1, '--timeout', '2s'], command);
  assert.deepEqual([status, outcomes[0].exit, outcomes[0].hung], [1, 124, true]);
});

test('the report explains a failure by its lines, and its replay command works in a shell', () => {
  const odd = path.join(tempDir(), `it's "$HOME" *`);
  fs.symlinkSync(race[0], odd);
  const { status, stdout } = rondo(['explore', '--runs', '2', '--timeout', '100s', '--', odd]);
  assert.equal(status, 1);
  assert.match(stdout, /^2 runs, 2 outcomes\. There may be orders that were not tried\.$/m);
  assert.match(stdout, /^ {4}the stat at \S*race_program\.c:\d+ finished after the timer at \S*race_program\.c:\d+$/m);

  const lines = [...stdout.matchAll(/^ {2}Replay: (.*)$/gm)].map((match) => match[1]);
  const env = { PATH: `${path.dirname(rondoPath)}:${process.env.PATH}` };
  const replayed = lines.map((line) => run('sh', ['-c', line], { env }));
  assert.deepEqual(replayed.map((each) => [each.status, each.stdout, each.stderr]), [[0, 'stat\ntimer\n', ''], [1, 'timer\nstat\n', '']]);
});

test('a complete search names its bounds', () => {
  const headOf = (...flags) => rondo(['explore', '--timeout', '100s', ...flags, '--', ...stats(1)]).stdout.split('\n')[0];
  assert.match(headOf(), /Every order was tried, with delays of up to 10 ms\.$/);
  assert.match(headOf('--max-delay', '0', '--no-split'), /up to 0 ms and no split reads\.$/);
});

test('Ctrl-C prints what has been found, and leaves no file', async () => {
  const [TMPDIR, counter] = [tempDir(), path.join(tempDir(), 'runs')];
  const command = ['sh', '-c', '"$@" >/dev/null; printf x >>"$0"', counter, ...stats(8)];
  const flags = ['--json', '--runs', '1000000', '--jobs', '1', '--timeout', '100s'];
  fs.writeFileSync(counter, '');
  const child = spawn(rondoPath, ['explore', ...flags, '--', ...command], { env: { ...process.env, TMPDIR } });
  const [stdout, closed] = [text(child.stdout), once(child, 'close')];
  while (fs.statSync(counter).size < 3 && child.exitCode === null) await sleep(10);
  child.kill('SIGINT');
  assert.deepEqual(await closed, [130, null]);
  const { runs, complete, outcomes } = JSON.parse(await stdout);
  assert.ok(runs >= 2 && !complete && outcomes[0].count === runs);
  assert.deepEqual(fs.readdirSync(TMPDIR), []);
});

test('runs that want the same file are not taken for another outcome', plainOnly, () => {
  const lock = path.join(tempDir(), 'lock');
  const command = ['sh', '-c', 'mkdir "$0" && "$@" >/dev/null && rmdir "$0"', lock, ...stats(4)];
  assert.equal(explore(['--runs', 12, '--jobs', 4], command).status, 0);
});

test('a stored token replays, also as people paste it', () => {
  const { token, order } = STORED;
  const wrapped = `${token.slice(0, 9)}\r\n  ${token.slice(9)}`;
  for (const pasted of [token, ` ${token}\n`, `"${token}"`, `\`${token}\`.`, token.toUpperCase(), wrapped, `\ufeff${token}\u00a0`, `\u201c${token}\u201d`]) {
    assert.deepEqual(replay(pasted, stats(4)), { status: 0, signal: null, stdout: order, stderr: '' });
  }
});

test('a replay of another program says where it diverged, and what is not controlled', () => {
  const fewer = replay(STORED.token, stats(2));
  assert.equal(fewer.status, 0);
  assert.match(fewer.stderr, /^rondo: the run diverged from the schedule .*step \d+ \(the stat at \S*stats_program\.c:\d+\)/);
  assert.match(fewer.stderr, /random numbers/);
  assert.match(replay(STORED.token, ['true']).stderr, /from the start/);
});

test('trace follows a schedule', () => {
  const saved = path.join(tempDir(), 'trace.json');
  const { status, stdout, stderr } = rondo(['trace', '--schedule', STORED.token, '-o', saved, '--', ...stats(4)]);
  assert.deepEqual([status, stdout], [0, STORED.order]);
  assert.doesNotMatch(stderr, /diverged/);
  assert.match(fs.readFileSync(saved, 'utf8'), /on_stat/);
});

test('what cannot be used gives 2, says why, and prints nothing else', () => {
  const { token } = STORED;
  for (const [args, message] of [
    [['run', '--schedule', token.slice(0, -2), '--', 'echo'], /damaged or cut short/],
    [['trace', '--schedule', token.replace(/-./, '-z'), '--', 'echo'], /damaged or cut short/],
    [['run', '--schedule', token.replace('r1', 'r3'), '--', 'echo'], /later format/],
    [['run', '--schedule', '', '--', 'echo'], /begins with r1-/],
    [['explore', '--runs', '0', '--', 'echo'], /--runs needs a whole number/],
    [['explore', '--jobs', 'many', '--', 'echo'], /--jobs needs a whole number/],
    [['explore', '--seed', '-1', '--', 'echo'], /--seed needs a whole number/],
    [['explore', '--shard', '3/2', '--', 'echo'], /--shard needs K\/N/],
    [['explore', '--by', 'stderr', '--', 'echo'], /--by needs output or exit/],
    [['explore', '--max-delay', 'soon', '--', 'echo'], /--max-delay/],
    [['explore', '--run-all', '--', 'echo'], /--run-all/],
    [['explore'], /needs a command/],
    [['explore', '--json', '--', 'echo'], /echo started no event loop/],
    [['explore', '--', 'no-such-command'], /no-such-command/],
  ]) {
    const { status, stdout, stderr } = rondo(args);
    assert.deepEqual([status, stdout], [2, ''], args.join(' '));
    assert.match(stderr, message);
  }
});
