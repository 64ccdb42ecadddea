'use strict';
// The command's rows of docs/limits.md: the last value that is taken, and the first that is not.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { test } = require('node:test');

const { assertOwnLoop, assertPrints, assertRefused, host, rondoRun, writeProgram } = require('../cli/expect');
const { rondo, run, sanitizer } = require('../support/rondo');
const { directory, scratch } = require('../trace/traces');

const outputs = (count) => Array.from({ length: count }, (_, n) => `-o ${n}.json`).join(' ');

for (const [most, more, message] of [
  ['run --warn-blocked 8760h', 'run --warn-blocked 8761h', /longer than a year/],
  ['run --max-ticks-per-iteration 1e15', 'run --max-ticks-per-iteration 2e15', /from 1 to 1e\+15/],
  ['trace --max-size 4G', 'trace --max-size 4097M', /from 64K to 4G/],
  ['trace --max-size 64K', 'trace --max-size 63K', /from 64K to 4G/],
  [`trace ${outputs(8)}`, `trace ${outputs(9)}`, /8 times at most/],
  ['explore --runs 10000000', 'explore --runs 10000001', /from 1 to 10000000/],
  ['explore --jobs 256', 'explore --jobs 257', /from 1 to 256/],
  ['explore --shard 1/100000', 'explore --shard 1/100001', /N at most 100000/],
  ['explore --max-delay 1h', 'explore --max-delay 61min', /an hour at most/],
]) {
  test(`${more} is past its limit`, () => {
    // rondo looks for the command once it has taken all the options.
    const attempt = (words) => rondo([...words.split(' '), '--', 'no-such-command'], { cwd: directory });
    assert.match(attempt(most).stderr, /command not found/);
    assertRefused(attempt(more), 2, message);
  });
}

test('a chain of #! lines may be as long as the kernel allows', () => {
  const chain = [writeProgram('script0', '#!/bin/sh\necho ran\n')];
  for (let n = 1; n <= 5; n++) chain.push(writeProgram(`script${n}`, `#!${chain.at(-1)}\n`));
  assertPrints(rondoRun([chain[4]]), 'ran\n');
  assertRefused(rondoRun([chain[5]]), 126, /from script to script/);
});

test('a process may have 8 copies of libuv', { skip: !!sanitizer }, () => {
  const [libuv] = run('ldd', [host('shared')]).stdout.match(/\/\S*libuv\.so\S*/);
  const withCopies = (count) => {
    const copies = Array.from({ length: count }, (_, n) => scratch(`libcopy${n}.so`));
    for (const copy of copies) fs.copyFileSync(libuv, copy);
    return rondoRun([host('shared')], { env: { LD_PRELOAD: copies.join(':') } });
  };
  assertPrints(withCopies(8), 'rondo\n');
  assertOwnLoop(withCopies(9), /more than 8 copies of libuv/);
});

test('a trace names the sources that are too large for it', { skip: !!sanitizer }, () => {
  const MIB = 1 << 20;
  const sizes = [2 * MIB + 1, ...Array(17).fill(2 * MIB)];
  const names = sizes.map((size, n) => scratch(`${n}.js`, 'setImmediate(() => {});//'.padEnd(size)));
  const main = scratch('main.js', `for (const name of ${JSON.stringify(names)}) require(name);`);
  const { status } = rondo(['trace', '-o', 'large.json', '--', process.execPath, main], { cwd: directory });
  const { leftOut, sources } = JSON.parse(fs.readFileSync(scratch('large.json'), 'utf8')).rondo;
  assert.equal(status, 0);
  assert.deepEqual(leftOut, ['The text of 0.js is over 2 MiB.', 'Some sources are past the limit of 32 MiB.']);
  assert.equal(sources['1.js'].length, 2 * MIB);
});
