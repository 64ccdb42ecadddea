'use strict';
// Explore finds every order that stock Node gave for tests/orders, and no illegal one.

const assert = require('node:assert/strict');
const path = require('node:path');
const { test } = require('node:test');

const observed = require('../orders/observed.json');
const { backends, run } = require('../support/rondo');
const { explore, node, ordersOf, plainOnly } = require('./exploring');

// Before Node 26 a readFile is four jobs. Each takes a turn, so the first turn's immediate wins.
const readsInOneJob = parseInt(run(node, ['--version']).stdout.slice(1)) >= 26;
const isPossible = (order) => readsInOneJob || !/read .*immediate/.test(order);

const legalButUnseen = {
  'racy-child-exit.js': ['exit data close'],
  'racy-three-stats.js': ['c a b'],
};

// Those whose search cannot be complete get fewer runs, unless the corpus is run in full.
function runsFor(file) {
  if (process.env.RONDO_TEST_FULL) return 150;
  return file.startsWith('fixed-') || file === 'racy-child-exit.js' ? 7 : 150;
}

Object.keys(observed).forEach((file, index) => {
  test(`${file} has the orders that Node may give`, plainOnly, () => {
    const env = { RONDO_BACKEND: process.env.RONDO_BACKEND ?? backends[index % backends.length] };
    const command = [node, path.join(__dirname, '../orders', file)];
    const report = explore(['--runs', runsFor(file)], command, { env });
    const legal = new Set(Object.keys(observed[file]).filter(isPossible));
    for (const order of legalButUnseen[file] ?? []) legal.add(order);
    assert.deepEqual(new Set(ordersOf(report)), legal);
    assert.equal(report.status, file.startsWith('fixed-') ? 0 : 1);
  });
});
