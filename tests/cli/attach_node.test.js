'use strict';

const { test } = require('node:test');
const { backends, nodeOnRondo, rondo, run, sanitizer } = require('../support/rondo');
const { assertOwnLoop, assertPrints, futureLibuv, host } = require('./expect');

const loadAddon = `process.dlopen({ exports: {} }, ${JSON.stringify(host('libaddon.so'))})`;
const countRings = `setTimeout(() => console.log(fs.readdirSync('/proc/self/fd').filter((fd) => {
  try { return fs.readlinkSync('/proc/self/fd/' + fd).includes('io_uring'); } catch { return false; }
}).length > 0), 20)`;

test('a tree of Nodes that keep their own loops says so once, and the guards stay out', { skip: !!sanitizer }, () => {
  const env = { LD_PRELOAD: futureLibuv() };
  const spawn = `child_process.spawn(process.execPath, ['-e', process.argv[1]], { stdio: 'inherit' })`;
  const args = ['run', '--why-alive', process.execPath, '-e', spawn, loadAddon];
  assertOwnLoop(rondo(args, { env }), /--why-alive will have no effect/);
});

for (const backend of backends) {
  test(`${backend}: the loop that runs Node, and its children, is rondo's`, () => {
    assertPrints(run(process.execPath, ['-e', loadAddon]), 'libuv\n');
    assertPrints(nodeOnRondo(['-e', loadAddon], { backend }), 'rondo\n');
    const spawn = `child_process.spawn(process.execPath, ['-e', process.argv[1]], { stdio: 'inherit' })`;
    assertPrints(nodeOnRondo(['-e', spawn, loadAddon], { backend }), 'rondo\n');
  });

  test(`${backend}: Node has a ring only on io_uring`, () => {
    assertPrints(nodeOnRondo(['-e', countRings], { backend }), `${backend === 'uring'}\n`);
  });
}
