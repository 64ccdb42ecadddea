'use strict';
// RONDO_TEST_NODE names the Node to run.

const assert = require('node:assert/strict');
const path = require('node:path');
const { test } = require('node:test');

const { backends, rondoPath, run, tempDir, testProgram } = require('../support/rondo');

const node = process.env.RONDO_TEST_NODE ?? process.execPath;

function tour(...prefix) {
  const script = path.join(__dirname, 'tour.js');
  const [command, ...args] = [...prefix, node, script];
  const result = run(command, [...args, tempDir(), testProgram('programs', 'addon.node')]);
  assert.deepEqual({ status: result.status, stderr: result.stderr }, { status: 0, stderr: '' });
  return JSON.parse(result.stdout);
}

const expected = tour();

test("an addon's calls of libuv succeed, on the main thread and in a worker", () => {
  assert.equal(expected.addon, 'timer work after-work stat own-loop async poll child');
  assert.equal(expected.workers[0], expected.addon);
});

for (const backend of backends) {
  test(`Node and its addon see with ${backend} what they see without rondo`, () => {
    assert.deepEqual(tour(rondoPath, 'run', '--backend', backend, '--'), expected);
  });
}
