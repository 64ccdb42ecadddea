'use strict';
// What the command's tests share.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { rondo, tempDir, testProgram } = require('../support/rondo');

const directory = tempDir();

const host = (name) => testProgram('cli', name);
const rondoRun = (command, options) => rondo(['run', '--', ...command], options);

function writeProgram(name, contents, mode = 0o755) {
  const file = path.join(directory, name);
  fs.writeFileSync(file, contents);
  fs.chmodSync(file, mode);
  return file;
}

// The command succeeded, and rondo added no words.
function assertPrints(result, stdout) {
  assert.deepEqual(result, { status: 0, signal: null, stdout, stderr: '' });
}

// The command printed nothing, and rondo said why.
function assertRefused(result, status, message) {
  assert.match(result.stderr, /^rondo: /);
  assert.match(result.stderr, message);
  assert.deepEqual([result.status, result.stdout], [status, '']);
}

module.exports = { assertPrints, assertRefused, directory, host, rondoRun, writeProgram };
