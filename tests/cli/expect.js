'use strict';
// What the command's tests share.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { buildDir, rondo, tempDir, testProgram } = require('../support/rondo');

const directory = tempDir();

const host = (name) => testProgram('cli', name);
const rondoRun = (command, options) => rondo(['run', '--', ...command], options);

function writeProgram(name, contents, mode = 0o755) {
  const file = path.join(directory, name);
  fs.writeFileSync(file, contents);
  fs.chmodSync(file, mode);
  return file;
}

// Debian's libuv.so with one function renamed, as if a later release had added it.
function futureLibuv() {
  const libuv = fs.readFileSync(/^UV_LIBRARY:FILEPATH=(.*)/m.exec(fs.readFileSync(path.join(buildDir, 'CMakeCache.txt'), 'utf8'))[1]);
  libuv.write('uv_teleport', libuv.indexOf('\0uv_cpu_info\0') + 1);
  return writeProgram('libuv.so.1', libuv);
}

// The command succeeded, and rondo added no words.
function assertPrints(result, stdout) {
  assert.deepEqual(result, { status: 0, signal: null, stdout, stderr: '' });
}

// The command ran on libuv's loop, after one line that says why.
function assertOwnLoop(result, reason, stdout = 'libuv\n') {
  assert.match(result.stderr, /^rondo: cannot attach to .*, so it runs on its own loop.*\n$/);
  assert.match(result.stderr, reason);
  assert.deepEqual([result.status, result.stdout], [0, stdout]);
}

// The command printed nothing, and rondo said why.
function assertRefused(result, status, message) {
  assert.match(result.stderr, /^rondo: /);
  assert.match(result.stderr, message);
  assert.deepEqual([result.status, result.stdout], [status, '']);
}

module.exports = { assertOwnLoop, assertPrints, assertRefused, directory, futureLibuv, host, rondoRun, writeProgram };
