'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, it, test } = require('node:test');

const { version } = require('../../package.json');
const { buildDir, rondo, run, tempDir } = require('../support/rondo');
const { assertWorksFromNpm, copySources, plainOnly, succeed } = require('./outside');

test("package.json has the command's version", () => {
  assert.equal(rondo(['--version']).stdout, `rondo ${version}\n`);
});

test('the tarball of npm pack works, with no script and no download', plainOnly, () => {
  const cwd = copySources();
  succeed('npm', ['pack', '--offline'], { cwd, env: { RONDO_NPM_BUILD: buildDir } });
  assertWorksFromNpm(path.join(cwd, `rondo-${version}.tgz`), ['--offline', '--ignore-scripts']);
});

describe("the npm package's launcher", plainOnly, () => {
  const cwd = copySources();
  succeed('sh', ['packaging/npm-prepare'], { cwd, env: { RONDO_NPM_BUILD: buildDir } });
  const launcher = path.join(tempDir(), 'link');
  fs.symlinkSync(`${cwd}/dist/bin/rondo`, launcher);

  it('passes on the environment as it came, which a shell does not', () => {
    const given = ['log.level=a b', 'INPUT_DRY-RUN=', 'lines%%=1:\n\'"$x,\n', 'IFS=x', 'OPTIND=7', 'rondo_dist=mine', 'é=ü'];
    const printed = succeed('env', ['-i', ...given, launcher, 'run', '--', '/usr/bin/env', '-0']).split('\0');
    assert.deepEqual(printed.filter((entry) => !/^(RONDO_(COMMAND|RUN|SECCOMP)|LD_PRELOAD|$)/.test(entry)).sort(), given.sort());
  });

  it("passes on the command's words, input and exit status", () => {
    const words = ['run', '--', 'sh', '-c', 'cat; printf "[%s]" "$@"; exit 3', 'sh', '', 'a b', '*'];
    assert.deepEqual(run(launcher, words, { input: 'in' }), { status: 3, signal: null, stdout: 'in[][a b][*]', stderr: '' });
  });

  it('says in one line that it has no build for this platform', () => {
    fs.renameSync(`${cwd}/dist/${fs.readFileSync(`${buildDir}/platform`)}`, `${cwd}/dist/linux-riscv64`);
    const { status, stderr } = run(launcher, ['--version']);
    assert.match(stderr, /^rondo: this package has no build for linux-\w+, only for linux-riscv64\n$/);
    assert.equal(status, 125);
  });
});
