'use strict';
// The four platforms, as `make try-platforms` leaves them. Their tests run under `emulate`.

const os = require('node:os');
const path = require('node:path');

const { sourceDir } = require('../support/rondo');

const platforms = ['x86_64', 'aarch64'].flatMap((arch) =>
  ['glibc', 'musl'].map((libc) => {
    const emulated = arch !== os.machine();
    const suffix = libc === 'musl' ? '-musl' : '';
    const build = path.join(sourceDir, `build${emulated ? `-${arch}` : ''}${suffix}`);
    const otherNode = path.join(sourceDir, 'build-sysroot/node');
    return {
      name: `linux-${arch}${suffix}`,
      arch,
      libc,
      emulated,
      build,
      rondo: `${build}/rondo`,
      // Prints whose loop it runs on.
      program: `${build}/tests/cli/exported_pie`,
      // Starts a program without the help of any library.
      staticParent: [`${build}/tests/cli/restrict`, 'nothing'],
      // Node's makers publish no build for musl on npm.
      node: libc === 'glibc' && (emulated ? otherNode : process.execPath),
    };
  }),
);

const native = platforms.find((each) => !each.emulated && each.libc === 'glibc');
const emulated = platforms.find((each) => each.emulated && each.libc === 'glibc');
const sysroot = path.join(sourceDir, 'build-sysroot', emulated.arch);

module.exports = { emulated, native, platforms, sysroot };
