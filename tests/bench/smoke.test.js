'use strict';
// The benchmark at a tiny scale, on the machine's own libuv and Node. Results are checked, not times.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { backends, buildDir, run, sanitizer, sourceDir, tempDir } = require('../support/rondo');
const { chart } = require('../../bench/runner/chart');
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
    .filter((row) => !row.databases && !['ws-burst', 'spawn-from-1gb'].includes(row.workload))
    .filter((row) => row.load !== 'http' && !['npm-install', 'hour'].includes(row.workload))
    .filter((row) => !row.contenders.includes('blind') && !row.contenders.includes('node26'))
    .map((row) => row.name)
    .filter((name) => !/^(busy|one-cpu)-/.test(name) || name.endsWith('-turn'));
  const only = ['layer', 'api', 'node', 'explore', 'trace'].map((kind) => `${kind}-${backends[0]}`).join();
  const directory = tempDir();
  const [saved, page] = ['results.json', 'docs/performance.md'].map((file) => path.join(directory, file));
  fs.mkdirSync(path.dirname(page));
  const place = (group, text) => `<!-- figures: ${group} -->\n${text}\n<!-- end of figures -->\n`;
  fs.writeFileSync(page, `before\n${place('core', 'stale')}${place('http', 'not run')}after\n`);

  const size = ['--rounds', '1', '--max-rounds', '1', '--scale', '0.003'];
  const ran = bench([...rows, ...size, '--only', only, '--save', saved, '--docs', directory]);
  assert.equal(ran.status, 0, ran.stdout + ran.stderr);

  const report = JSON.parse(fs.readFileSync(saved, 'utf8'));
  const { results } = report;
  assert.deepEqual(
    results.map((result) => result.name),
    rows,
  );
  for (const { name, samples } of results) {
    for (const own of Object.values(samples)) assert(Number.isFinite(own[0]), name);
  }
  assert.match(
    fs.readFileSync(page, 'utf8'),
    /^before\n[^]*\| turn \| CPU \| ≥ 5× \|[^]*\nnot run\n.*\nafter\n$/,
  );
  assert.doesNotMatch(fs.readFileSync(page, 'utf8'), /stale/);
  assert.doesNotMatch(chart(report), /NaN|Infinity/);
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

test('the load generator names the wait in which a server left it', { skip }, () => {
  const server = `
    const server = net.createServer().listen(0, '127.0.0.1', () =>
      console.log('http://127.0.0.1:' + server.address().port));`;
  const args = ['accept', '1', '1', '0', '.', '--', process.execPath, '-e', server];
  const ran = run(program('load'), args, { env: { BENCH_PATIENCE: '1' } });
  assert.equal(ran.status, 1);
  // On a busy machine Node may take longer than that to start.
  assert.match(ran.stderr, /waited 1 s for the server to (close a connection|print its URL)\n.*wchan/);
});

test('a launched command may print more than a pipe holds', { skip }, () => {
  const args = ['launch', '1', '1', '0', '.', '--', 'head', '-c', '1000000', '/dev/zero'];
  assert.equal(run(program('load'), args).status, 0);
});

test('another build takes the place of the baseline', { skip }, () => {
  const saved = path.join(tempDir(), 'results.json');
  const size = ['--rounds', '1', '--scale', '0.003', '--save', saved];
  const ran = bench(['turn', '--only', 'layer-epoll', '--against', buildDir, ...size]);
  assert.equal(ran.status, 0, ran.stdout + ran.stderr);
  assert.match(ran.stdout, /other-layer-epoll .*\n +layer-epoll .*×/);
  assert.match(ran.stdout, /Waking a thread took \d/);
});

test('--delay runs the rows in a network of their own, or says that it cannot', { skip }, (t) => {
  if (run('unshare', ['--net', 'ip', 'link']).status !== 0) return t.skip('no network namespace for this user');
  const directory = tempDir();
  const withTc = (script) => {
    fs.writeFileSync(path.join(directory, 'tc'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    const size = ['--rounds', '1', '--max-rounds', '1', '--scale', '0.003', '--save', path.join(directory, 'saved')];
    return bench(['echo-100', '--only', 'libuv', '--delay', '100us', ...size], {
      PATH: `${directory}:${process.env.PATH}`,
    });
  };
  const ran = withTc('echo "$@" $(readlink /proc/self/ns/net)');
  assert.equal(ran.status, 0, ran.stderr);
  assert.match(ran.stdout, /^qdisc add dev lo root netem delay 100us .*net:[^]*loopback delayed by 100us/);
  assert(!ran.stdout.includes(fs.readlinkSync('/proc/self/ns/net')));
  const refused = withTc('exit 2');
  assert.deepEqual([refused.status, refused.stdout], [2, '']);
  assert.match(refused.stderr, /--delay needs netem/);
});

test('a mistake in the arguments, or a missing peer, is named', () => {
  for (const [args, message, env] of [
    [['trun'], /'trun' is none of: .* turn /],
    [['turn', '--only', 'libux'], /'libux' is none of: libuv/],
    [['turn', '--rounds', '0'], /--rounds/],
    [['turn', '--max-rounds', '2'], /--max-rounds .* at least .* 5/],
    [['turn', '--only', 'layer-*', '--against', 'absent'], /absent\/.* is missing/],
    [['turn', '--scale', 'big'], /--scale/],
    [['turn', '--delay', '100'], /--delay takes a time/],
    [['node-stat'], /absent is missing; `make bench`/, { BENCH_NODE: 'absent' }],
  ]) {
    const ran = bench(args, env);
    assert.equal(ran.status, 2);
    assert.match(ran.stderr, message);
  }
});
