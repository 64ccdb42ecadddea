'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { test } = require('node:test');

const { version } = require('../../package.json');
const { buildDir, run, tempDir } = require('../support/rondo');
const { assertRunsNode, makeProject, plainOnly, succeed } = require('./outside');
const { assertPortable } = require('./portable');

function pack(generator) {
  const directory = tempDir();
  succeed('cpack', ['--config', `${buildDir}/CPackConfig.cmake`, '-G', generator, '-B', directory]);
  return directory;
}

const debianOnly = { skip: plainOnly.skip || (!fs.existsSync('/etc/debian_version') && 'needs dpkg') };

test('the .deb names what it needs, and works', debianOnly, () => {
  const root = pack('DEB');
  const deb = path.join(root, `rondo_${version}_${process.arch.replace('x64', 'amd64')}.deb`);
  assert.match(succeed('dpkg-deb', ['--field', deb, 'Depends']), /^libc6 \(>= 2\.2[0-8]\)\n$/);
  succeed('dpkg-deb', ['--extract', deb, root]);
  for (const file of ['zsh/vendor-completions/_rondo', 'man/man1/rondo.1.gz', 'doc/rondo/copyright']) {
    assert.ok(fs.existsSync(`${root}/usr/share/${file}`), file);
  }
  assertRunsNode(`${root}/usr/bin/rondo`, root);
});

test('the tarball works, and traces a C program that is built with it', plainOnly, () => {
  const name = `rondo-${version}-linux-${os.machine()}`;
  const directory = pack('TGZ');
  succeed('tar', ['-xf', `${name}.tar.gz`], { cwd: directory });
  const prefix = path.join(directory, name);
  assertRunsNode(`${prefix}/bin/rondo`, prefix);
  assertPortable(prefix);

  const cwd = makeProject();
  const library = succeed('find', [prefix, '-name', 'librondo.so']).trim();
  const flags = [`-I${prefix}/include`, library, `-Wl,-rpath,${path.dirname(library)}`];
  succeed('cc', ['-g', 'app.c', '-o', 'app', ...flags], { cwd });
  const { stderr } = run(`${prefix}/bin/rondo`, ['trace', '--', './app'], { cwd });
  assert.match(stderr, /poll .*on_done .*app\.c:\d+/);
});
