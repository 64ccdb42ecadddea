'use strict';

const assert = require('node:assert/strict');
const path = require('node:path');
const { test } = require('node:test');

const { backends, buildDir, nodeOnRondo, run, sourceDir } = require('../support/rondo');

const script = path.join(sourceDir, 'examples/phases.js');
const onStockNode = run(process.execPath, [script]);

test('phases.js has a callback in every phase', () => {
  assert.equal(onStockNode.status, 0);
  assert.equal(
    onStockNode.stdout.match(/^\w+/gm).join(' '),
    'main tick microtask timers pending poll poll tick check close timers exit',
  );
});

for (const backend of backends) {
  test(`phases.js prints the same on rondo with ${backend}`, () => {
    assert.deepEqual(nodeOnRondo([script], { backend }), onStockNode);
  });

  // It takes each phase's name from the loop, so this also shows that the script's labels are right.
  test(`phases.c prints the same with ${backend}`, () => {
    const env = { RONDO_BACKEND: backend };
    assert.deepEqual(run(path.join(buildDir, 'examples/phases'), [], { env }), onStockNode);
  });
}
