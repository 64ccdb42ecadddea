'use strict';

const assert = require('node:assert/strict');
const path = require('node:path');
const { test } = require('node:test');
const { backends, rondo, rondoPath, run, sanitizer } = require('../support/rondo');
const { assertOwnLoop, assertPrints, futureLibuv, host, rondoRun } = require('./expect');

// A build for another platform does not attach through this machine's shell.
const guest = !!process.env.RONDO_GUEST;
const asChild = (...command) => (guest ? [host('starter'), ...command] : ['sh', '-c', '"$@"; exit $?', 'sh', ...command]);
const allocatorReport = 'helper yes, loop yes\nhelper no, loop no\n';

// Under qemu, `rondo info` cannot start the dynamic linker to list a program's libraries.
const isEmulated = Boolean(process.env.RONDO_EMULATED);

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
    if (isEmulated && !name.startsWith('exported')) return;
    const info = rondo(['info', host(name)]);
    assert.match(info.stdout, how);
    assert.equal(info.status, 0);
  });

  test(`${name}: uv_replace_allocator reaches both the layer and the host's helpers`, () => {
    if (name !== 'bundled') assertPrints(run(host(name), ['allocator']), allocatorReport);
    assertPrints(rondoRun([host(name), 'allocator']), allocatorReport);
  });
}

const future = { LD_LIBRARY_PATH: path.dirname(futureLibuv()) };

// The last two never load the layer, or hide libuv from it, so only the command can tell.
for (const [name, reason, toldOfChild, env] of [
  ['exported_future', /has uv_loop_teleport, which rondo .* does not know/, true],
  ['shared', /has uv_teleport, which rondo .* does not know/, true, future],
  ['exported_inlined', /calls inlined or cloned \(LTO\)/, true],
  ['exported_packed', /too tightly for a jump at uv_(metrics_info|cpumask_size)/, true],
  ['exported_partly', /exports only part of its libuv/, true],
  ['hidden', /has a static libuv and does not export it/, false],
  ['static', /statically linked/, false],
]) {
  test(`${name}: keeps its own loop, as the command and as a child, and info says no`, () => {
    for (const backend of backends) {
      const result = rondo(['run', '--stats', '--backend', backend, host(name)], { env });
      assertOwnLoop(result, reason);
      assert.match(result.stderr, /\(--stats, --backend will have no effect on it\)/);
    }
    const child = rondoRun(asChild(host(name)), { env });
    if (toldOfChild) assertOwnLoop(child, reason);
    else assertPrints(child, 'libuv\n');
    if (isEmulated && name === 'shared') return;
    const info = rondo(['info', host(name)], { env });
    assert.match(info.stdout, reason);
    assert.equal(info.status, 1);
  });

  test(`${name}: is refused by what is useless without rondo's loop`, () => {
    for (const [words, status] of [
      [['trace'], 126],
      [['run', '--virtual-time'], 126],
      [['explore'], 2],
      [['run', rondoPath, 'trace'], 126],
    ]) {
      const result = rondo([...words, '--', host(name)], { env });
      assert.match(result.stderr, reason);
      assert.doesNotMatch(result.stdout, /^libuv/);
      assert.equal(result.status, status);
    }
  });
}

const loadLate = (library, name, env) => rondoRun([host('loader'), host(library), name], { env });

test('a libuv that is loaded late and privately is attached', () => {
  assertPrints(loadLate('libplugin.so', 'report_run'), 'rondo\n');
  assertPrints(loadLate('libplugin.so', 'report_allocator'), allocatorReport);
});

test("a library's destructor may still use the pool", () => {
  assertPrints(run(host('loader'), [host('libtidy.so'), 'tidy_start']), 'done 0\ndone 0\n');
  assertPrints(loadLate('libtidy.so', 'tidy_start'), 'done 0\ndone 0\n');
});

// Debian's libuv is for glibc, whose mutexes on arm64 make a loop larger than a program for musl thinks.
const loopsDiffer = isEmulated && /musl/.test(process.env.RONDO_BUILD_DIR);

test('a late libuv with an unknown function keeps its loop and its allocator', { skip: loopsDiffer }, () => {
  assertOwnLoop(loadLate('libplugin.so', 'report_run', future), /uv_teleport/);
  assertOwnLoop(loadLate('libplugin.so', 'report_allocator', future), /uv_teleport/, allocatorReport);
});

test("a program that takes functions from libuv's own handle is not given half of each loop", () => {
  for (const name of ['uv_loop_init', 'uv_default_loop'])
    assertOwnLoop(rondoRun([host('ffi'), name]), /as an FFI does/);
});

test('a libuv that the user preloads does not hide the layer', { skip: !!sanitizer }, () => {
  assertPrints(rondoRun([host('shared')], { env: { LD_PRELOAD: 'libuv.so.1' } }), 'rondo\n');
});

test('where code may not be made writable, only a shared libuv attaches', { skip: isEmulated }, () => {
  const restricted = (command, env) => run(host('restrict'), ['code', rondoPath, 'run', ...command], { env });
  assertOwnLoop(restricted([host('exported_pie')]), /may not make code writable \(EPERM\)/);
  assertOwnLoop(restricted([host('shared')], future), /uv_teleport/);
  assertPrints(restricted([host('shared')]), 'rondo\n');
});

test('a statically linked wrapper gets a note, and what it starts is attached', () => {
  const result = rondoRun([host('restrict'), 'nothing', host('shared')]);
  assert.match(result.stderr, /^rondo: .* is statically linked, so .*\n$/);
  assert.deepEqual([result.status, result.stdout], [0, 'rondo\n']);
});

test('a program without libuv gets no descriptor and no thread', { skip: !!sanitizer || guest }, () => {
  const script = ['-c', 'cd /proc/$$; echo fd/*; set -- task/*; echo $#'];
  assertPrints(rondoRun(['sh', ...script]), run('sh', script).stdout);
});

for (const backend of backends) {
  test(`${backend}: with libuv 1.53 a cancelled write reports its bytes, and the others go on`, () => {
    assertPrints(
      rondo(['run', '--backend', backend, host('cancel')]),
      'done ok 4\nlast ECANCELED 0\nlong ECANCELED 65536\nkept ok 4\nnext ok 4\nkeptnext\n',
    );
  });
}
