'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { buildDir, rondoPath, run, sanitizer } = require('../support/rondo');
const { assertPrints, assertRefused, directory, host } = require('./expect');

function symbols(file, ...flags) {
  const { stdout } = run('nm', [...flags, '--format=just-symbols', path.join(buildDir, file)]);
  const names = stdout.split('\n').filter((name) => name && !/^(__odr_asan|RONDO_)|:$/.test(name));
  assert.ok(names.length > 20, file);
  return names;
}

const without = (names, pattern) => names.filter((name) => !pattern.test(name));

test("the libraries export only rondo_*, and the layer libuv's names too", () => {
  assert.deepEqual(without(symbols('librondo.a', '-g', '--defined-only'), /^rondo_/), []);
  assert.deepEqual(without(symbols('librondo.so', '-D', '--defined-only'), /^rondo_\w+@@RONDO_/), []);
  // It stands in for these of the C library, to notice a new seccomp filter, and a program's end.
  const stoodIn = '_Exit _exit execl execle execlp execv execve execvp execvpe fexecve posix_spawn posix_spawnp prctl quick_exit syscall'.split(' ');
  assert.deepEqual(without(symbols('librondo-uv.so', '-D', '--defined-only'), /^(rondo|uv)_/), stoodIn);
});

test('the layer needs nothing but the C library', { skip: !!sanitizer }, () => {
  assert.deepEqual(without(symbols('librondo-uv.so', '-D', '-u'), /@GLIBC_|^_ITM_|^__(gmon|tls_get_addr|stack_chk_guard)/), []);
});

test('the layer has the functions that libuv added from 1.45 to 1.52', () => {
  const added = fs.readFileSync(path.join(__dirname, '../../uv/abi.h'), 'utf8');
  const exported = symbols('librondo-uv.so', '-D', '--defined-only');
  for (const [, name] of added.matchAll(/UV_EXTERN \w+ (\w+)/g)) assert.ok(exported.includes(name), name);
});

test('an installation works after it is moved, whatever its path holds', () => {
  let prefix = path.join(directory, 'prefix');
  assert.equal(run('cmake', ['--install', buildDir, '--prefix', prefix]).status, 0);
  const options = { env: { TMPDIR: directory } };
  for (const name of ['moved', 'with space', 'with:colon', '$LIB']) {
    fs.renameSync(prefix, (prefix = path.join(directory, name)));
    assertPrints(run(`${prefix}/bin/rondo`, ['run', host('shared')], options), 'rondo\n');
  }

  const link = path.join(directory, 'link');
  fs.symlinkSync(`${prefix}/bin/rondo`, link);
  assertPrints(run(link, ['run', host('shared')], options), 'rondo\n');

  fs.chmodSync(path.join(directory, `rondo-${process.geteuid()}`), 0o777);
  assertRefused(run(link, ['run', host('shared')], options), 125, /set TMPDIR/);
});

test('a command that was copied away from its layer says so', () => {
  const copy = path.join(directory, 'rondo');
  fs.copyFileSync(rondoPath, copy);
  assertRefused(run(copy, ['run', 'true']), 125, /librondo-uv\.so is neither in/);
});
