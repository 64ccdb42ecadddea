'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, it } = require('node:test');

const { buildDir, run, sourceDir, tempDir } = require('../support/rondo');
const outside = require('./outside');

const { plainOnly, succeed } = outside;

describe('an installation that was moved to a path with a space', plainOnly, () => {
  const first = path.join(tempDir(), 'first');
  const prefix = path.join(tempDir(), 'my tools');
  succeed('cmake', ['--install', buildDir, '--prefix', first]);
  fs.renameSync(first, prefix);

  it('runs and traces a Node server', () => outside.assertRunsNode(`${prefix}/bin/rondo`, prefix));

  it('is found by CMake', () => void outside.assertBuildsWithCMake(`-DCMAKE_PREFIX_PATH=${prefix}`));

  it('is found by pkg-config, for a shared and for a static program', () => {
    const cwd = outside.makeProject();
    const file = succeed('find', [prefix, '-name', 'rondo.pc']).trim();
    const env = { PKG_CONFIG_PATH: path.dirname(file), LD_LIBRARY_PATH: path.join(file, '../..') };
    for (const [cc, pkgConfig] of [['-std=c11', ''], ['-static', '--static']]) {
      const flags = succeed('pkg-config', `--cflags --libs rondo ${pkgConfig}`.trim().split(' '), { env });
      succeed('sh', ['-c', `cc ${cc} app.c -o app ${flags}`], { cwd });
      outside.assertRunsApp(`${cwd}/app`, env);
    }
  });

  it('has headers that each compile alone, as strict C11 and as C++', () => {
    const headers = fs.readdirSync(`${prefix}/include/rondo`).map((name) => `${prefix}/include/rondo/${name}`);
    const strict = ['-Wall', '-Wextra', '-Wpedantic', '-Werror', '-fsyntax-only', `-I${prefix}/include`];
    succeed('cc', [...strict, '-std=c11', '-xc', ...headers]);
    succeed('c++', [...strict, '-std=c++11', '-xc++', ...headers]);
  });

  it('has a man page and completions where man and the shells look', () => {
    const files = `man/man1/rondo.1 bash-completion/completions/rondo zsh/site-functions/_rondo
      fish/vendor_completions.d/rondo.fish doc/rondo/LICENSE doc/rondo/docs/command.md`;
    for (const file of files.split(/\s+/)) assert.ok(fs.statSync(`${prefix}/share/${file}`).size, file);
  });

  it('names neither the checkout nor its first place in any text', () => {
    const places = [`${sourceDir}/include`, `${buildDir}/librondo`, first].flatMap((each) => ['-e', each]);
    assert.equal(run('grep', ['-rIlF', ...places, prefix]).stdout, '');
  });
});
