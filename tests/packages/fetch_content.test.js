'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { test } = require('node:test');

const { tempDir } = require('../support/rondo');
const { assertBuildsWithCMake, commitSources, plainOnly, succeed } = require('./outside');

test('FetchContent builds only the library, and leaves the project alone', plainOnly, () => {
  const build = assertBuildsWithCMake(`-DRONDO_URL=${commitSources()}`);

  const objects = succeed('find', ['_deps/rondo-build', '-name', '*.c.o'], { cwd: build });
  assert.deepEqual(objects.trim().split('\n').filter((file) => !file.includes('.dir/src/')), []);
  const cache = fs.readFileSync(`${build}/CMakeCache.txt`, 'utf8');
  assert.match(cache, /^CMAKE_BUILD_TYPE:STRING=$/m);
  assert.doesNotMatch(cache, /^(JANSSON|UV|NODE|CMOCKA|CPACK)_/m);

  const prefix = tempDir();
  succeed('cmake', ['--install', build, '--prefix', prefix]);
  assert.equal(succeed('find', ['.', '-type', 'f'], { cwd: prefix }), './bin/static\n');
});
