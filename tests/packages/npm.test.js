'use strict';

const assert = require('node:assert/strict');
const path = require('node:path');
const { test } = require('node:test');

const { version } = require('../../package.json');
const { buildDir, rondo } = require('../support/rondo');
const { assertWorksFromNpm, copySources, plainOnly, succeed } = require('./outside');

test("package.json has the command's version", () => {
  assert.equal(rondo(['--version']).stdout, `rondo ${version}\n`);
});

test('the tarball of npm pack works, with no script and no download', plainOnly, () => {
  const cwd = copySources();
  succeed('npm', ['pack', '--offline'], { cwd, env: { RONDO_NPM_BUILD: buildDir } });
  assertWorksFromNpm(path.join(cwd, `rondo-${version}.tgz`), ['--offline', '--ignore-scripts']);
});
