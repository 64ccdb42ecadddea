'use strict';

const assert = require('node:assert/strict');

const { run } = require('../support/rondo');
const { succeed } = require('./outside');

// Every program and library under `prefix` asks only for what glibc 2.28 has, or for musl alone, and
// loads on any page size of its processor.
function assertPortable(prefix) {
  const files = succeed('find', [prefix, '-type', 'f', '-not', '-name', '*.a']).trim().split('\n');
  const binaries = files
    .map((file) => ({ file, ...run('readelf', ['--wide', '--file-header', '--segments', '--dynamic', '--dyn-syms', file]) }))
    .filter(({ status }) => status === 0);
  assert.ok(binaries.length >= 5, `${binaries.length} binaries`);
  for (const { file, stdout } of binaries) {
    assert.deepEqual(stdout.match(/\w+@GLIBC_(?!2\.(1?\d|2[0-8])\b)\S+/g), null, file);
    assert.deepEqual(stdout.match(/NEEDED.*\[(?!lib(c|dl|pthread)\.so).*|R(UN)?PATH.*/g), null, file);
    const page = stdout.includes('AArch64') ? 0x10000 : 0x1000;
    for (const [, alignment] of stdout.matchAll(/^ *LOAD .* (0x\w+)$/gm)) assert.equal(alignment % page, 0, file);
  }
}

module.exports = { assertPortable };
