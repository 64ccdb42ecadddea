'use strict';
// Runs `rondo explore` and replays, for the tests here and in tests/races. RONDO_TEST_NODE names the
// Node to run.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');

const { rondo, sanitizer, tempDir } = require('../support/rondo');

const node = process.env.RONDO_TEST_NODE ?? process.execPath;

// Reading them would take most of each Node's start.
delete process.env.NODE_EXTRA_CA_CERTS;

// For a test that starts Node many times.
const plainOnly = { skip: sanitizer !== '' && 'Node starts slowly under a sanitizer' };

// The JSON report, with the exit status and stderr. No run is taken for hung for being slow.
function explore(flags, command, options) {
  const args = ['explore', '--json', '--timeout', '100s', ...flags.map(String), '--', ...command];
  const { status, stdout, stderr } = rondo(args, { timeout: 600_000, ...options });
  assert.ok(status === 0 || status === 1, stderr);
  return { ...JSON.parse(stdout), status, stderr };
}

const replay = (token, command, options) =>
  rondo(['run', '--schedule', token, '--', ...command], options);

const words = (text) => text.trim().split(/\s+/).join(' ');
const ordersOf = ({ outcomes }) => outcomes.map(({ stdout }) => words(stdout));

// Saves a program in a new directory, and gives the command that runs it.
function script(source, name = 'app.js') {
  const file = path.join(tempDir(), name);
  fs.writeFileSync(file, source);
  return [node, file];
}

module.exports = { explore, node, ordersOf, plainOnly, replay, script, words };
