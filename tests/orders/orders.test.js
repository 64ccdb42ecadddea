'use strict';
// Each fixed-*.js has one legal order, and each racy-*.js has several. observed.json has the outputs
// that were seen on stock Node 18 to 26, and how often. RONDO_TEST_NODE names the Node to run.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');

const { backends, rondo, run, testProgram } = require('../support/rondo');
const observed = require('./observed.json');

const node = process.env.RONDO_TEST_NODE ?? process.execPath;

function assertPrints({ status, stdout, stderr }, order) {
  assert.deepEqual(
    { status, stderr, order: stdout.trim().split('\n').join(' ') },
    { status: 0, stderr: '', order },
  );
}

for (const file of fs.readdirSync(__dirname).filter((name) => name.startsWith('fixed-'))) {
  const [order] = Object.keys(observed[file]);
  const twin = `${file.slice('fixed-'.length, -'.js'.length).replaceAll('-', '_')}_program`;

  for (const backend of backends) {
    test(`${file} prints its order under \`rondo run\` with ${backend}`, () => {
      const script = path.join(__dirname, file);
      assertPrints(rondo(['run', '--backend', backend, '--', node, script]), order);
    });

    test(`${twin}.c prints the same with ${backend}`, () => {
      assertPrints(run(testProgram('orders', twin), [], { env: { RONDO_BACKEND: backend } }), order);
    });
  }
}
