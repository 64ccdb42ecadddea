'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { chart } = require('../../bench/runner/chart');
const { standings } = require('../../bench/runner/verdict');

const libuv = [100, 200, 100];

function judge(goal, own, more = {}, sockets = false) {
  const samples = { 'api-uring': own, libuv, ...more };
  return standings({ baseline: 'libuv', goal, sockets, samples })[0];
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

test('the median decides, and noise excuses only a goal of being level', () => {
  assert.equal(judge({ ratio: 5 }, [10, 40, 25]).verdict, 'met');
  assert.equal(judge({ ratio: 6 }, [10, 40, 25]).verdict, 'missed');
  assert.equal(judge({ ratio: 1, level: true }, [99, 210, 105]).verdict, 'level');
  assert.equal(judge({ ratio: 1, level: true }, [101, 210, 105]).verdict, 'missed');
});

test('limits and differences are in the unit of the row', () => {
  assert.equal(judge({ limit: 0 }, [0, 0, 3]).verdict, 'met');
  assert.equal(judge({ limit: 64 }, [65, 65, 65]).verdict, 'missed');
  assert.equal(judge({ extra: 2 }, [102, 202, 150]).verdict, 'met');
  assert.equal(judge({ extra: 2 }, [103, 203, 100]).verdict, 'missed');
});

test('the own API must also beat libev, or be level with it on sockets', () => {
  const libev = [11, 9, 9];
  assert.deepEqual(judge({ ratio: 2 }, [10, 10, 10], { libev }).misses, ['libev']);
  assert.equal(judge({ ratio: 2 }, [10, 10, 10], { libev }, true).verdict, 'level');
});

test('a failure meets no goal', () => {
  assert.equal(judge({ ratio: 1 }, []).verdict, 'failed');
  assert.equal(judge({ ratio: 1 }, [1, 1, 1], { libuv: [] }).verdict, '');
});
