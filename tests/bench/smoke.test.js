'use strict';
// The benchmark at a tiny scale, on the machine's own libuv and Node. Results are checked, not times.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { backends, buildDir, run, sanitizer, sourceDir, tempDir } = require('../support/rondo');
const { groups } = require('../../bench/runner/rows');

const skip = sanitizer !== '' && 'the benchmark is for optimised builds';
const program = (name) => path.join(buildDir, 'bench', `bench-${name}`);

function bench(args, env) {
  const libuv = path.dirname(/\/\S*libuv\.so\.1/.exec(run('ldd', [program('libuv')]).stdout)[0]);
  return run(
    process.execPath,
    [path.join(sourceDir, 'bench/run.js'), '--build', buildDir, ...args],
    {
      env: { BENCH_LIBUV: libuv, BENCH_NODE: process.execPath, ...env },
    },
  );
}

test('the workloads give right results, and a report', { skip }, () => {
  const rows = Object.values(groups)
    .flatMap((group) => group.rows)
    .filter((row) => row.load !== 'http' && !['npm-install', 'hour'].includes(row.workload))
    .filter((row) => !row.contenders.includes('blind'))
    .map((row) => row.name)
    .filter((name) => !/^(busy|one-cpu)-/.test(name) || name.endsWith('-turn'));
  const only = ['layer', 'api', 'node', 'explore'].map((kind) => `${kind}-${backends[0]}`).join();
  const directory = tempDir();
  const [saved, page] = ['results.json', 'page.md'].map((file) => path.join(directory, file));
  fs.writeFileSync(page, 'before\n<!-- figures -->\nstale\n<!-- end of figures -->\nafter\n');

  const size = ['--rounds', '1', '--scale', '0.003'];
  const ran = bench([...rows, ...size, '--only', only, '--save', saved, '--docs', page]);
  assert.equal(ran.status, 0, ran.stdout + ran.stderr);

  const { results } = JSON.parse(fs.readFileSync(saved, 'utf8'));
  assert.deepEqual(
    results.map((result) => result.name),
    rows,
  );
  for (const { name, samples } of results) {
    for (const own of Object.values(samples)) assert(Number.isFinite(own[0]), name);
  }
  assert.match(
    fs.readFileSync(page, 'utf8'),
    /^before\n[^]*\| turn \| CPU \| ≥ 5× \|[^]*\nafter\n$/,
  );
  assert.doesNotMatch(fs.readFileSync(page, 'utf8'), /stale/);
  assert.doesNotMatch(fs.readFileSync(path.join(directory, 'page.svg'), 'utf8'), /NaN|Infinity/);
});

test('the load generator fails a server that answers wrongly', { skip }, () => {
  const server = `
    const server = net.createServer((socket) => socket.on('data', (d) => socket.write(d.reverse())));
    server.listen(0, '127.0.0.1', () => console.log('http://127.0.0.1:' + server.address().port));`;
  const ran = run(program('load'), [
    'echo',
    '5',
    '1',
    '0',
    '.',
    '--',
    process.execPath,
    '-e',
    server,
  ]);
  assert.equal(ran.status, 1);
  assert.match(ran.stderr, /memcmp\(answer/);
  assert.equal(ran.stdout, '');
});

test('a mistake in the arguments, or a missing peer, is named', () => {
  for (const [args, message, env] of [
    [['trun'], /'trun' is none of: .* turn /],
    [['turn', '--only', 'libux'], /'libux' is none of: libuv/],
    [['turn', '--rounds', '0'], /--rounds/],
    [['turn', '--scale', 'big'], /--scale/],
    [['node-stat'], /absent is missing; `make bench`/, { BENCH_NODE: 'absent' }],
  ]) {
    const ran = bench(args, env);
    assert.equal(ran.status, 2);
    assert.match(ran.stderr, message);
  }
});
