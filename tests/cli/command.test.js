'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { backends, rondo, rondoPath, run, sanitizer } = require('../support/rondo');
const { assertOwnLoop, assertPrints, assertRefused, directory, host, rondoRun, writeProgram } = require('./expect');

const printVariable = (name) => ['sh', '-c', `printf %s "$${name}"`];

test('--version and --help go to stdout', () => {
  assertPrints(rondo(['--version']), `rondo ${require('../../package.json').version}\n`);
  for (const [args, text] of [
    [['--help'], /rondo run .*-- CMD[^]*rondo info \[CMD\]/],
    [['run', '--help'], /^usage: rondo run[^]*--backend/],
    [['info', '-h'], /^usage: rondo info/],
  ]) {
    const result = rondo(args);
    assert.match(result.stdout, text);
    assertPrints(result, result.stdout);
  }
});

test('wrong usage gives 2 and names the mistake', () => {
  assert.equal(rondo([]).status, 2);
  assertRefused(rondo(['node']), 2, /no subcommand node.*rondo run -- node/);
  assertRefused(rondo(['--fast']), 2, /no option --fast/);
  assertRefused(rondo(['run']), 2, /needs a command/);
  assertRefused(rondo(['run', '--']), 2, /needs a command/);
  assertRefused(rondo(['run', '--fast', 'true']), 2, /no option --fast/);
  assertRefused(rondo(['run', '--backend']), 2, /--backend needs a value/);
  assertRefused(rondo(['run', '--backend', 'kqueue', 'true']), 2, /'kqueue'; use uring or epoll/);
  assertRefused(rondoRun(['true'], { env: { RONDO_BACKEND: 'x' } }), 2, /RONDO_BACKEND is 'x'/);
});

test("the command's arguments, streams, exit status and signal are its own", () => {
  const words = ['--help', '', 'a b', '$HOME', '--'];
  assertPrints(rondo(['run', 'printf', '[%s]', ...words]), '[--help][][a b][$HOME][--]');
  assertPrints(rondoRun(['cat'], { input: 'text' }), 'text');
  assert.equal(rondoRun(['sh', '-c', 'exit 42']).status, 42);
  assert.equal(rondoRun(['sh', '-c', 'kill -TERM $$']).signal, 'SIGTERM');
  assertPrints(rondoRun([rondoPath, 'run', host('shared')]), 'rondo\n');
});

test('a command that is not found gives 127', () => {
  assertRefused(rondoRun(['no-such-command']), 127, /no-such-command: command not found/);
  assertRefused(rondoRun(['./no-such-file']), 127, /no-such-file: not found/);
  assertRefused(rondoRun(['']), 127, /not found/);
  assertRefused(rondoRun(['node app.js']), 127, /separate words/);
  assertRefused(rondo(['info', 'no-such-command']), 127, /not found/);
  writeProgram('app.js', '');
  assertRefused(rondoRun(['app.js'], { cwd: directory }), 127, /its interpreter before it/);
  assertRefused(rondoRun([writeProgram('a', '#!/no/such\n')]), 127, /interpreter \/no\/such/);
  assertRefused(rondoRun([writeProgram('b', '#!/usr/bin/env nope\n')]), 127, /interpreter nope/);
  assertRefused(rondoRun([writeProgram('c', '#!/bin/sh\r\n')]), 127, /carriage return/);
});

test('a byte-order mark before #! is named, and the script runs as it would alone', () => {
  const result = rondoRun([writeProgram('marked', '\ufeff#!/no/such\necho ran\n')]);
  assert.match(result.stderr, /^rondo: .*marked starts with a byte-order mark/);
  assert.deepEqual([result.status, result.stdout], [0, 'ran\n']);
});

test('a command that cannot be run gives 126', () => {
  assertRefused(rondoRun([directory]), 126, /Is a directory/);
  assertRefused(rondoRun([writeProgram('plain', 'true', 0o644)]), 126, /make it executable/);
  const cycle = writeProgram('cycle', `#!${directory}/cycle\n`);
  assertRefused(rondoRun([cycle]), 126, /from script to script/);

  const elf = fs.readFileSync(host('shared'));
  assertRefused(rondoRun([writeProgram('cut', elf.subarray(0, 2000))]), 126, /incomplete ELF/);
});

test('a program for another C library or processor is started without the layer', () => {
  const elf = fs.readFileSync(host('shared'));
  const musl = Buffer.from(elf);
  musl.write('/no/ld-musl-x86_64.so.1\0', elf.toString('latin1').search(/\/lib(64)?\/ld-linux/));
  assertRefused(rondoRun([writeProgram('alpine', musl)]), 127, /own loop.*musl.*\n.*linker was not found/);
  elf.writeUInt16LE(243, 18); // e_machine: RISC-V
  assertRefused(rondo(['trace', writeProgram('riscv', elf)]), 126, /another architecture/);
});

test('output that cannot be written is a failure', () => {
  const saved = path.join(__dirname, '../trace/format-1.json');
  const helps = ['run', 'trace', 'explore', 'info'].map((name) => [name, '--help']);
  for (const args of [['--help'], ['--version'], ['info'], ['info', 'sh'], ...helps, ['trace', '--from', saved]])
    assertRefused(run('sh', ['-c', '"$@" >/dev/full', 'sh', rondoPath, ...args]), 125, /No space left/);
  const explore = [rondoPath, 'explore', '--runs=1', host('shared')];
  assert.equal(run('sh', ['-c', '"$@" >/dev/full', 'sh', ...explore]).status, 2);
});

test("a program that is another user's and setuid keeps its own loop", (t) => {
  const privileges = fs.readFileSync('/proc/self/status', 'utf8');
  if (process.getuid() !== 0 || /NoNewPrivs:\s*1/.test(privileges)) return t.skip('needs root');
  // Beside the build, since /tmp is often mounted nosuid.
  const file = host('setuid');
  t.after(() => fs.rmSync(file));
  fs.copyFileSync(host('shared'), file);
  fs.chownSync(file, 65534, 0);
  fs.chmodSync(file, 0o4755);
  assertOwnLoop(rondoRun([file]), /setuid/);
});

test('a script is judged by its interpreter', () => {
  const env = { PATH: `${path.dirname(host('shared'))}:${process.env.PATH}` };
  for (const line of [host('shared'), '/usr/bin/env shared', ' /usr/bin/env -S shared -x']) {
    const { stdout } = rondo(['info', writeProgram('script', `#!${line}\n`)], { env });
    assert.match(stdout, /script: +run by .*\/shared\n.*\nattaches: yes/);
  }
  const future = writeProgram('future', '#!/usr/bin/env exported_future\n');
  assertOwnLoop(rondoRun([future], { env }), /uv_loop_teleport/, 'helper yes, loop yes\nhelper no, loop no\n');
  assertPrints(rondoRun([writeProgram('bare', `'${host('shared')}'\n`)]), 'rondo\n');
});

test('info names the back end, and what a wrapper can do', () => {
  const expected = backends.includes('uring') ? /back end: io_uring\n/ : /back end: epoll, because/;
  assert.match(rondo(['info']).stdout, expected);
  assert.match(rondo(['info'], { env: { RONDO_BACKEND: 'epoll' } }).stdout, /back end: epoll, as/);
  assert.match(rondo(['info', 'sh']).stdout, /none at start\n.*programs that it starts/);
  assert.match(rondo(['info', '--', process.execPath, 'app.js']).stdout, /attaches: yes/);
});

test('--backend reaches the command, and wins over the environment', () => {
  for (const backend of backends) {
    const args = ['run', `--backend=${backend}`, ...printVariable('RONDO_BACKEND')];
    assertPrints(rondo(args, { env: { RONDO_BACKEND: 'x' } }), backend);
  }
});

test('where io_uring is forbidden, forcing it fails and the default is epoll', () => {
  const restricted = (...args) => run(host('restrict'), ['ring', rondoPath, ...args]);
  const refusal = /io_uring is forbidden here \(EPERM\)/;
  assertRefused(restricted('run', '--backend', 'uring', host('shared')), 125, refusal);
  assertPrints(restricted('run', host('shared')), 'rondo\n');
  assert.match(restricted('info').stdout, /back end: epoll, because io_uring is forbidden/);
});

test("the user's LD_PRELOAD is kept, and the layer is listed once", { skip: !!sanitizer }, () => {
  const env = { LD_PRELOAD: ' libm.so.6 libdl.so.2:' };
  const { stdout } = rondoRun([rondoPath, 'run', ...printVariable('LD_PRELOAD')], { env });
  assert.match(stdout, /^libm\.so\.6:libdl\.so\.2:[^:]*librondo-uv\.so$/);
});
