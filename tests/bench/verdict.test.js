'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { chart } = require('../../bench/runner/chart');
const { alternate } = require('../../bench/runner/measure');
const { spread, standings } = require('../../bench/runner/verdict');

const libuv = [100, 200, 100];

function judge(goal, own, more = {}) {
  const samples = { 'api-uring': own, libuv, ...more };
  return standings({ baseline: 'libuv', goal, samples })[0];
}

test('a ratio compares runs of the same round', () => {
  assert.deepEqual(judge({ ratio: 5 }, [10, 40, 25]).ratio, { median: 5, low: 4, high: 10 });
});

test('a round that read 0 has no ratio, and the chart leaves it out', () => {
  assert.deepEqual(judge({ ratio: 5 }, [0, 40, 25], { libuv: [100, 200, 0] }).ratio, { median: 5, low: 5, high: 5 });
  const samples = { libuv: [0], 'api-uring': [10] };
  const result = { name: 'bulk', group: 'core', baseline: 'libuv', goal: { ratio: 1 }, samples };
  assert.equal(standings(result)[1].verdict, '');
  assert.doesNotMatch(chart({ results: [result] }), /NaN|Infinity/);
});

test('the median decides, and one good round excuses nothing', () => {
  assert.equal(judge({ ratio: 5 }, [10, 40, 25]).verdict, 'met');
  assert.equal(judge({ ratio: 6 }, [10, 40, 25]).verdict, 'missed');
  const { verdict, close } = judge({ ratio: 0.97 }, [150, 300, 50]);
  assert.deepEqual({ verdict, close }, { verdict: 'missed', close: true });
});

// The ranks are those of the sign test's tables, for 90%.
test('the interval of a median narrows with more rounds', () => {
  const upTo = (count) => Array.from({ length: count }, (_, i) => count - i);
  assert.deepEqual(spread([7]), { median: 7, low: 7, high: 7 });
  assert.deepEqual(spread(upTo(7)), { median: 4, low: 1, high: 7 });
  assert.deepEqual(spread(upTo(11)), { median: 6, low: 3, high: 9 });
  assert.deepEqual(spread(upTo(21)), { median: 11, low: 7, high: 15 });
});

test('a row gets more rounds only while the spread hides its verdict', async () => {
  const row = { contenders: ['libuv', 'api-uring'], goal: { ratio: 2 } };
  const roundsWith = async (costInRound) => {
    let round = 0;
    const runOnce = async (name) => [
      { operations: 1, cpu: name === 'libuv' ? 100 : costInRound(round++) },
    ];
    return (await alternate(row, { rounds: 5, maxRounds: 15 }, runOnce)).libuv.length;
  };
  assert.equal(await roundsWith(() => 10), 5);
  assert.equal(await roundsWith(() => 90), 5);
  assert.equal(await roundsWith((round) => (round === 0 ? 90 : 10)), 8);
  assert.equal(await roundsWith((round) => (round % 2 ? 90 : 10)), 15);
});

test('limits and differences are in the unit of the row', () => {
  assert.equal(judge({ limit: 0 }, [0, 0, 3]).verdict, 'met');
  assert.equal(judge({ limit: 64 }, [65, 65, 65]).verdict, 'missed');
  assert.equal(judge({ extra: 2 }, [102, 202, 150]).verdict, 'met');
  assert.equal(judge({ extra: 2 }, [103, 203, 100]).verdict, 'missed');
});

test('a failure meets no goal', () => {
  assert.equal(judge({ ratio: 1 }, []).verdict, 'failed');
  assert.equal(judge({ ratio: 1 }, [1, 1, 1], { libuv: [] }).verdict, '');
});
