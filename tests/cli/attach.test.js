'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { backends, nodeOnRondo, rondo, rondoPath, run, sanitizer } = require('../support/rondo');
const { assertPrints, assertRefused, host, rondoRun } = require('./expect');

const asChild = (...command) => ['sh', '-c', '"$@"; exit $?', 'sh', ...command];
const allocatorReport = 'helper yes, loop yes\nhelper no, loop no\n';

for (const [name, how] of [
  ['shared', /shared, in .*libuv\.so.*\nattaches: yes, through the dynamic linker/],
  ['exported_pie', /static\nattaches: yes, by redirecting 1\d\d functions/],
  ['exported_fixed', /static\nattaches: yes/],
  ['exported_old_hash', /static\nattaches: yes/],
  ['bundled', /shared, in .*libbundle\.so\nattaches: yes, by redirecting/],
]) {
  test(`${name}: runs on rondo's loop, as the command and as a child, and info says how`, () => {
    if (name !== 'bundled') assertPrints(run(host(name)), 'libuv\n');
    assertPrints(rondoRun([host(name)]), 'rondo\n');
    assertPrints(rondoRun(asChild(host(name))), 'rondo\n');
    const info = rondo(['info', host(name)]);
    assert.match(info.stdout, how);
    assert.equal(info.status, 0);
  });

  test(`${name}: uv_replace_allocator reaches both the layer and the host's helpers`, () => {
    if (name !== 'bundled') assertPrints(run(host(name), ['allocator']), allocatorReport);
    assertPrints(rondoRun([host(name), 'allocator']), allocatorReport);
  });
}

for (const [name, reason] of [
  ['exported_future', /has uv_loop_teleport, which rondo .* does not know/],
  ['exported_packed', /too tightly for a jump at uv_metrics_info/],
  ['exported_partly', /exports only part of its libuv/],
  ['hidden', /has a static libuv and does not export it/],
  ['static', /statically linked/],
]) {
  test(`${name}: is refused as the command, and left alone in silence as a child`, () => {
    assertRefused(rondoRun([host(name)]), 126, reason);
    assertPrints(rondoRun(asChild(host(name))), 'libuv\n');
    const info = rondo(['info', host(name)]);
    assert.match(info.stdout, reason);
    assert.equal(info.status, 1);
  });
}

const loadLate = (library, name) => rondoRun([host('loader'), host(library), name]);

test('a libuv that is loaded late and privately is attached', () => {
  assertPrints(loadLate('libplugin.so', 'report_run'), 'rondo\n');
  assertPrints(loadLate('libplugin.so', 'report_allocator'), allocatorReport);
});

test("a library's destructor may still use the pool", () => {
  assertPrints(run(host('loader'), [host('libtidy.so'), 'tidy_start']), 'done 0\ndone 0\n');
  assertPrints(loadLate('libtidy.so', 'tidy_start'), 'done 0\ndone 0\n');
});

test('a late libuv with an unknown function is refused before its first loop', () => {
  assertRefused(loadLate('libplugin_future.so', 'report_run'), 126, /uv_loop_teleport/);
});

test("a program that takes libuv's own uv_loop_init is refused, not given half of each loop", () => {
  assertRefused(loadLate('libplugin.so', 'uv_loop_init'), 126, /as an FFI does/);
});

test('a libuv that the user preloads does not hide the layer', { skip: !!sanitizer }, () => {
  assertPrints(rondoRun([host('shared')], { env: { LD_PRELOAD: 'libuv.so.1' } }), 'rondo\n');
});

test('where code may not be made writable, only a shared libuv attaches', () => {
  const restricted = (command) => run(host('restrict'), ['code', rondoPath, 'run', ...command]);
  assertRefused(restricted([host('exported_pie')]), 126, /may not make code writable \(EPERM\)/);
  assertPrints(restricted(asChild(host('exported_pie'))), 'libuv\n');
  assertPrints(restricted([host('shared')]), 'rondo\n');
});

test('a statically linked wrapper gets a note, and what it starts is attached', () => {
  const result = rondoRun([host('restrict'), 'nothing', host('shared')]);
  assert.match(result.stderr, /^rondo: .* is statically linked, so .*\n$/);
  assert.deepEqual([result.status, result.stdout], [0, 'rondo\n']);
});

test('a program without libuv gets no descriptor and no thread', { skip: !!sanitizer }, () => {
  const script = ['-c', 'cd /proc/$$; echo fd/*; set -- task/*; echo $#'];
  assertPrints(rondoRun(['sh', ...script]), run('sh', script).stdout);
});

const loadAddon = `process.dlopen({ exports: {} }, ${JSON.stringify(host('libaddon.so'))})`;
const countRings = `setTimeout(() => console.log(fs.readdirSync('/proc/self/fd').filter((fd) => {
  try { return fs.readlinkSync('/proc/self/fd/' + fd).includes('io_uring'); } catch { return false; }
}).length > 0), 20)`;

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
