'use strict';
// Installs each platform's packages outside the checkout, and runs them: `make try-platforms`.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, it, test } = require('node:test');

const { version } = require('../../package.json');
const { assertOwnLoop, assertPrints } = require('../cli/expect');
const { copySources, makeProject, succeed } = require('../packages/outside');
const { assertPortable } = require('../packages/portable');
const { run, tempDir } = require('../support/rondo');
const { emulated, native, platforms, sysroot } = require('./platforms');

for (const { name, arch, libc, node, program } of platforms) {
  test(`${name}: the tarball runs a program on rondo's loop`, () => {
    const cwd = makeProject();
    const directory = tempDir();
    succeed('tar', ['-xf', `${native.build}/rondo-${version}-${name}.tar.gz`], { cwd: directory });
    const prefix = path.join(directory, `rondo-${version}-${name}`);
    assertPortable(prefix);
    assertPrints(run(`${prefix}/bin/rondo`, ['run', '--', program]), 'rondo\n');
    assert.match(run(`${prefix}/bin/rondo`, ['trace', '--', program]).stderr, /timers +2 +on_timer +timer/);
    if (!node) return;
    const served = run(`${prefix}/bin/rondo`, ['run', '--stats', '--', node, 'app.js'], { cwd });
    assert.match(served.stdout, /^hello\n/);
    assert.match(served.stderr, /^rondo: .* turns/s);
  });

  if (libc === 'musl') continue;
  test(`${name}: the .deb is for its processor, and runs a program`, () => {
    const architecture = { x86_64: 'amd64', aarch64: 'arm64' }[arch];
    const deb = `${native.build}/rondo_${version}_${architecture}.deb`;
    const root = tempDir();
    assert.equal(succeed('dpkg-deb', ['--field', deb, 'Architecture']), `${architecture}\n`);
    succeed('dpkg-deb', ['--extract', deb, root]);
    assertPrints(run(`${root}/usr/bin/rondo`, ['run', '--', program]), 'rondo\n');
  });
}

describe('the npm file with every platform', () => {
  const sources = copySources();
  const env = { RONDO_NPM_BUILD: platforms.map((each) => each.build).join(':') };
  succeed('npm', ['pack', '--offline'], { cwd: sources, env });
  const cwd = makeProject();
  succeed('npm', ['install', '--offline', '--ignore-scripts', '--no-audit', `${sources}/rondo-${version}.tgz`], { cwd });
  const launcher = `${cwd}/node_modules/.bin/rondo`;
  const options = { env: { TMPDIR: path.dirname(cwd), PATH: `${cwd}/tools:${process.env.PATH}` } };

  // This machine's dynamic linker shows through the sysroot, so the launcher asks uname.
  const busybox = `${sysroot}/bin/busybox`;
  fs.mkdirSync(`${cwd}/tools`);
  fs.symlinkSync(busybox, `${cwd}/tools/uname`);
  const alpine = ['unshare', '--mount', 'sh', '-c', 'mount -t tmpfs none /etc && : >/etc/alpine-release && exec "$@"', 'sh'];

  it('has only portable binaries', () => assertPortable(`${cwd}/node_modules/rondo`));

  for (const platform of platforms) {
    it(`picks ${platform.name} there`, () => {
      const [command, ...words] = [...(platform.libc === 'musl' ? alpine : []), ...(platform.arch === emulated.arch ? [busybox, 'sh'] : []), launcher];
      assertPrints(run(command, [...words, 'run', '--', platform.program], options), 'rondo\n');
    });
  }
});

for (const parent of platforms) {
  for (const child of platforms.filter((each) => each !== parent)) {
    test(`${parent.name}: a child for ${child.name} runs on its own loop`, () => {
      const start = (...command) => run(parent.rondo, ['run', '--', ...command]);
      assertOwnLoop(start(child.program), /another architecture|musl/);
      for (const how of ['path', 'name', 'script', 'spawned']) {
        const script = path.join(tempDir(), 'script');
        fs.writeFileSync(script, `#! ${child.program}\n`, { mode: 0o755 });
        const target = { path: child.program, name: path.basename(child.program), script }[how] ?? child.program;
        const env = { PATH: `/none:${path.dirname(child.program)}`, STARTER_SPAWNS: how === 'spawned' ? '1' : undefined };
        const result = run(parent.rondo, ['run', '--', `${parent.build}/tests/cli/starter`, target], { env });
        assertPrints(result, how === 'script' ? 'helper yes, loop yes\nhelper no, loop no\n' : 'libuv\n');
      }
    });

    if (child.arch !== parent.arch) continue;
    test(`${parent.name}: so does one for ${child.name} that gets all of LD_PRELOAD`, () => {
      for (const words of [['run'], ['run', '--virtual-time'], ['trace']]) {
        const { stdout, stderr } = run(parent.rondo, [...words, '--', `${parent.build}/tests/cli/starter`, ...parent.staticParent, child.program]);
        assert.equal(stdout, 'libuv\n', stderr);
        assert.match(stderr, /runs on its own loop.*musl/);
      }
    });
  }
}
