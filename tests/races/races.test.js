'use strict';
// Each racy-*.js has a race that stock Node seldom loses, and fixed-*.js is its corrected twin. Each
// correct-*.js uses more of Node, and has no race.
//
// Stored tokens belong to the racy ones: read tests/stored/stored.test.js before changing one.
//
// RONDO_TEST_FULL=1 makes 100 runs of each kind, and also runs the racy ones on stock Node, which
// needs an idle machine.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');

const { explore, node, plainOnly, replay } = require('../schedule/exploring');
const { run } = require('../support/rondo');

const full = Boolean(process.env.RONDO_TEST_FULL);
const named = (pattern) => fs.readdirSync(__dirname).filter((file) => pattern.test(file));
const commandFor = (file) => [node, path.join(__dirname, file)];

// On loopback a short write arrives whole.
const NEEDS_NETWORK = /-(async-data-handler|json-per-chunk|short-header|split-character)\.js$/;
const flagsFor = (file) => (NEEDS_NETWORK.test(file) ? ['--split'] : []);

// A shorter search is the beginning of a longer one.
function findFailure(file) {
  for (let runs = 1; runs <= 25; runs++) {
    const { outcomes } = explore(['--runs', runs, '--by', 'exit', ...flagsFor(file)], commandFor(file));
    const failure = outcomes.find(({ exit }) => exit !== 0);
    if (failure) return { runs, ...failure };
  }
  assert.fail('25 runs found no failure');
}

const runsNeeded = [];

for (const file of named(/^racy-/)) {
  test(`${file} fails within 25 runs, and again in each replay`, plainOnly, () => {
    const { runs, exit, schedule } = findFailure(file);
    runsNeeded.push(runs);
    for (let i = 0; i < (full ? 100 : 1); i++) {
      const { status, stderr } = replay(schedule, commandFor(file));
      assert.equal(status, exit);
      assert.doesNotMatch(stderr, /^rondo:/m);
    }
  });

  if (!full) continue;
  test(`${file} passes on stock Node`, () => {
    for (let i = 0; i < 100; i++) assert.equal(run(node, [path.join(__dirname, file)]).status, 0);
  });
}

test('the mean number of runs to a failure is at most 2', plainOnly, (t) => {
  const mean = runsNeeded.reduce((sum, runs) => sum + runs) / runsNeeded.length;
  t.diagnostic(`mean ${mean.toFixed(2)}, most ${Math.max(...runsNeeded)}`);
  assert.ok(mean <= 2, `${mean}`);
});

for (const file of named(/^(fixed|correct)-/)) {
  test(`${file} raises no alarm`, plainOnly, () => {
    const { status, outcomes } = explore(['--runs', full ? 100 : 5, ...flagsFor(file)], commandFor(file));
    assert.equal(status, 0, JSON.stringify(outcomes));
  });
}
