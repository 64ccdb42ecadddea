'use strict';
// Explore's report by test. Only node --test is quick enough to be shrunk in every run of this file;
// with RONDO_TEST_FULL=1 the other runners are too.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');

const { node, project, projectWithRunners, runners } = require('./project');

const [nodeTest] = runners;
const withNode = { skip: nodeTest.skip };

const ORDER = `
  const assert = require('node:assert');
  const fs = require('node:fs');
  describe("it's <a> suite", () => {
    it('passes', () => void fs.writeFileSync('ran', ''));
    it('is in order', async () => {
      const seen = [];
      const size = fs.promises.stat('.').then(() => seen.push('size'));
      const right = fs.promises.access('.').then(() => seen.push('right'));
      await Promise.all([size, right]);
      assert(seen[0] === 'size', 'out of order');
    });
    it.skip('is skipped', () => {});
  });`;

const BROKEN = `
  require('node:fs').writeFileSync('loaded', '');
  it('is broken', () => { throw new Error('always \\x07 <so>'); });`;

const FLAKY_NAME = "it's <a> suite > is in order";

const explore = (suite, flags, command) => suite.rondo(['explore', '--runs', '2', '--timeout', '60s', ...flags, '--', ...command]);

function take(suite, name) {
  const file = path.join(suite.cwd, name);
  const existed = fs.existsSync(file);
  fs.rmSync(file, { force: true });
  return existed;
}

for (const { name, command, skip } of runners) {
  const isShrunk = name === nodeTest.name || process.env.RONDO_TEST_FULL;

  test(`${name}: the flaky test and the broken one are named, with their assertions`, { skip }, () => {
    const suite = projectWithRunners({ 'order.test.js': ORDER, 'broken.test.js': BROKEN });
    const { status, stdout, stderr } = explore(suite, ['--json', ...(isShrunk ? [] : ['--by', 'exit'])], command);
    assert.equal(status, 1, stdout + stderr);
    const { runner, tests } = JSON.parse(stdout);
    assert.equal(runner, name);
    assert.deepEqual(
      tests.map((each) => [each.file, each.name, each.status, each.failures, each.runs, each.firstRun, each.place]),
      [
        ['broken.test.js', 'is broken', 'failing', 2, 2, 1, 'broken.test.js:2'],
        ['order.test.js', FLAKY_NAME, 'flaky', 1, 2, 1, 'order.test.js:10'],
      ],
    );
    const flaky = tests[1];
    assert.match(flaky.message, /out of order/);
    if (!isShrunk) return;

    assert.match(flaky.reason, /^the .*stat at order\.test\.js:7 \w+ after the .*access check at order\.test\.js:8$/);
    assert.deepEqual([take(suite, 'ran'), take(suite, 'loaded')], [true, true]);
    const replay = suite.shell(flaky.replay);
    assert.equal(replay.status, 1);
    assert.match(replay.stdout + replay.stderr, /out of order/);
    assert.doesNotMatch(replay.stderr, /^rondo:/m);
    assert.deepEqual([take(suite, 'ran'), take(suite, 'loaded')], [false, name === 'Mocha'], 'only that test runs');
  });
}

test('the text sets apart what always fails and names no test that passed; JUnit has them all', withNode, () => {
  const suite = projectWithRunners({ 'order.test.js': ORDER, 'broken.test.js': BROKEN });
  const { stdout } = explore(suite, ['--junit', 'report.xml'], nodeTest.command);
  assert.match(stdout, /^2 runs of 3 tests under node --test: 1 flaky, 1 always failing\./);
  assert.deepEqual(stdout.match(/^(Flaky|Always|Outcome).*/gm), [
    `Flaky: order.test.js > ${FLAKY_NAME}`,
    'Always fails: broken.test.js > is broken',
  ]);
  assert.match(stdout, /^ {2}Failed in 1 of 2 runs, first in run 1, at order\.test\.js:10\n.*out of order\n {2}It fails when\n/m);

  const xml = fs.readFileSync(path.join(suite.cwd, 'report.xml'), 'utf8');
  assert.match(xml, /<testsuite name="rondo explore" tests="3" failures="2"/);
  assert.match(xml, /name="it's &#60;a&#62; suite &#62; passes" file="order.test.js"\/>/);
  assert.match(xml, /<failure type="failing" message="Error: always \ufffd &#60;so&#62;">/);
  assert.match(xml, /<failure type="flaky"[^<]*Replay: rondo run[^<]*<\/failure>/);
});

test('a test that needs the one before it is replayed with its file', withNode, () => {
  const needy = ORDER.replace("fs.writeFileSync('ran', '')", '(globalThis.ready = true)').replace('const seen', 'assert(globalThis.ready); const seen');
  const { tests } = JSON.parse(explore(projectWithRunners({ 'order.test.js': needy }), ['--json'], nodeTest.command).stdout);
  assert.match(tests[0].replay, / --test order\.test\.js -- /);
  assert.match(tests[0].reason, /stat at order\.test\.js:7/);
});

test('a failure that random numbers cause is pinned, and a race is not', withNode, () => {
  const suite = projectWithRunners({
    'order.test.js': ORDER.replace('const seen', 'Math.random(); const seen'),
    // It fails with the first number that it has ever drawn, and with no other.
    'ids.test.js': `it('draws', () => {
      const fs = require('node:fs'), id = require('node:crypto').randomUUID();
      if (!fs.existsSync('first')) fs.writeFileSync('first', id);
      require('node:assert').notEqual(id, fs.readFileSync('first', 'utf8'));
    });`,
  });
  const [drawn, raced] = JSON.parse(explore(suite, ['--json'], nodeTest.command).stdout).tests;
  assert.equal(drawn.reason, 'the random numbers at ids.test.js:2 were those that the token pins');
  for (const [{ replay }, pins] of [[drawn, true], [raced, false]]) {
    const { status, stderr } = suite.shell(replay);
    assert.deepEqual([status, /^rondo: this schedule pins/.test(stderr)], [1, pins]);
  }
});

test('tests that sleep on one line are each given a long delay', withNode, () => {
  const suite = projectWithRunners({ 'sleeps.test.js': `for (const name of 'abc') it(name, async () => {
    let found;
    require('node:fs').stat('.', () => (found = true));
    await new Promise((resolve) => setTimeout(resolve, 40));
    require('node:assert')(found);
  });` });
  const { tests } = JSON.parse(explore(suite, ['--json', '--runs', '4'], nodeTest.command).stdout);
  assert.deepEqual(tests.map(({ name }) => name), ['a', 'b', 'c']);
});

test('a failure that no schedule brings back is said to have no reason', withNode, () => {
  const once = `it('fails once', () => {
    if (!require('node:fs').existsSync('mark')) throw require('node:fs').writeFileSync('mark', '') ?? new Error('first');
  });`;
  const { status, stdout, stderr } = explore(projectWithRunners({ 'once.test.js': once }), [], nodeTest.command);
  assert.equal(status, 1);
  assert.match(stdout, /^Flaky: once\.test\.js > fails once\n.*No reason was found: it passed when its order was tried again/ms);
  assert.doesNotMatch(stderr, /beside another/);
});

test('a race has its reason though the first failure came by chance', withNode, () => {
  const suite = projectWithRunners({ 'cold.test.js': `it('races', async () => {
    const fs = require('node:fs'), isCold = !fs.existsSync('warm'), order = [];
    fs.writeFileSync('warm', '');
    await Promise.all([...'abc'].map((name) => fs.promises.stat('.').then(() => order.push(name))));
    require('node:assert')(!isCold && order[0] !== 'b');
  });` });
  const [{ firstRun, reason }] = JSON.parse(explore(suite, ['--json', '--runs', '8'], nodeTest.command).stdout).tests;
  assert.equal(firstRun, 1);
  assert.match(reason, /stat at cold\.test\.js:4 .* after/);
});

test('a crash is laid to the test that was running, and a file that does not load is named', withNode, () => {
  const suite = projectWithRunners({
    'crash.test.js': "it('crashes', () => process.kill(process.pid, 'SIGKILL'));",
    'load.test.js': "throw new Error('no start');",
  });
  const { stdout } = explore(suite, [], nodeTest.command);
  assert.match(stdout, /^Always fails: crash\.test\.js > crashes\n.*\n {4}Its process ended before it did$/m);
  assert.match(stdout, /^Always fails: load\.test\.js, outside its tests\n.*load\.test\.js:1\n {4}Error: no start$/m);
});

test('a failure outside the runner is an outcome, and a sound suite gives 0', withNode, () => {
  const suite = projectWithRunners({ 'sound.test.js': "it('passes', () => {});" });
  const sound = explore(suite, [], nodeTest.command);
  assert.deepEqual([sound.status, sound.stderr], [0, '']);
  assert.match(sound.stdout, /^2 runs of 1 test under node --test: none failed\.[^\n]*\n$/);
  const failed = explore(suite, [], ['sh', '-c', '"$@" && exit 3', 'sh', ...nodeTest.command]);
  assert.equal(failed.status, 1);
  assert.match(failed.stdout, /^Outcome 1.*: exit 3 though no test failed, in 2 runs$/m);
});

test('an unknown runner gets the report by outcome, and a line that says so', () => {
  const suite = project({ 'runner.js': "console.log('ok 1')" });
  const { stdout } = explore(suite, ['--junit', 'report.xml'], [node, 'runner.js']);
  assert.match(stdout, /^Outcome 1.*^This report is by outcome, not by test/ms);
  assert.match(fs.readFileSync(path.join(suite.cwd, 'report.xml'), 'utf8'), /tests="1" failures="0"/);
});

test('a --junit file that cannot be written is refused before the first run', () => {
  const { status, stdout, stderr } = explore(project({}), ['--junit', 'none/report.xml'], [node, '-p', '1']);
  assert.deepEqual([status, stdout, stderr], [2, '', 'rondo: cannot write none/report.xml: No such file or directory\n']);
});

test('a --test that matches nothing is an error, not a pass', withNode, () => {
  const suite = projectWithRunners({ 'order.test.js': ORDER });
  const { status, stderr } = suite.rondo(['run', '--test', 'order.test.js > gone', '--', ...nodeTest.command]);
  assert.equal(status, 2);
  assert.match(stderr, /^rondo: 'order\.test\.js > gone' did not run/);
});

test("Vitest's esbuild does not keep the clock from jumping", { skip: runners.at(-1).skip }, () => {
  const suite = projectWithRunners({
    'vitest.config.mjs': "import { transform } from 'esbuild'; await transform(''); export default {};",
    'slow.test.js': "it('sleeps for an hour', () => new Promise((resolve) => setTimeout(resolve, 3600e3)), 4000e3);",
  });
  assert.match(explore(suite, ['--runs', '1'], runners.at(-1).command).stdout, /^1 run of 1 test under Vitest: none failed/);
});
