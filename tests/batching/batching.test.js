'use strict';
// Batching must not change a result. Each program runs on stock Node, which proves that the test
// expects what Node does, and on each back end. RONDO_TEST_NODE names the Node to run.

const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const path = require('node:path');
const { test } = require('node:test');
const { explore, node, plainOnly, script } = require('../schedule/exploring');
const { backends, rondoPath, run, sanitizer, tempDir, testProgram } = require('../support/rondo');

process.env.PROBE = testProgram('batching', 'probe.node');

const onRondo = (backend) => [rondoPath, 'run', '--backend', backend, '--', node];
const batching = (backend) => ['env', 'EXPECT_BATCHES=1', ...onRondo(backend)];

function runCases([command, ...words]) {
  const { status, stdout, stderr } = run(command, [...words, path.join(__dirname, 'cases.js')]);
  assert.deepEqual({ status, stderr: stderr.trim() }, { status: 0, stderr: '' });
  return JSON.parse(stdout);
}

const onStockNode = runCases([node]);

test('stock Node does in each case what the case is about', () => {
  assert.deepEqual(onStockNode, {
    effects: [],
    heldUp: ['callback', 'Atomics.wait', 'promises'],
    endOfTurn: { held: false, missing: 0 },
    idle: 0,
    ownPeer: { bursts: true, missing: 0 },
    closedPeer: `ok${' EPIPE'.repeat(8)}`,
    peerResetsMidway: 'ECONNRESET '.repeat(9).trim(),
    options: { cork: 0, noDelay: 1, unsent: 0, batchedLater: false },
    ownCork: true,
    notBatched: { paced: false, inTurns: false, withNagle: false },
    asStdout: { batchedLater: false, rest: 'child\n' },
    sentToChild: { inChild: { corked: false, batched: false }, batchedLater: false, rest: 'child' },
    webAssemblyTrap: 'RuntimeError',
    unixSocket: 8,
  });
});

for (const backend of backends) {
  test(`each case gives with ${backend} what it gives on stock Node`, () => {
    assert.deepEqual(runCases(batching(backend)), onStockNode);
  });
}

test('nothing is batched under a filter that kills for a timerfd', plainOnly, (t) => {
  const sandbox = [testProgram('faults', 'sandbox_program'), 'filter'];
  if (run(sandbox[0], [sandbox[1], 'true']).status !== 0) return t.skip('this machine has no seccomp');
  const program = `const { pair, isBatched } = require('./sockets');
    pair().then(([client]) => (console.log(isBatched(client)), process.exit()));`;
  const { status, stdout } = run(sandbox[0], [sandbox[1], ...onRondo('epoll'), '-e', program], { cwd: __dirname });
  assert.deepEqual({ status, stdout }, { status: 0, stdout: 'false\n' });
});

// The peer reads only once the writer has gone, so what it finds does not depend on timing.
async function end([command, ...words], name) {
  const server = net.createServer({ pauseOnConnect: true }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const args = [...words, path.join(__dirname, 'endings.js'), server.address().port, name];
  const exited = once(spawn(command, args, { stdio: 'ignore', timeout: 60_000 }), 'exit');
  const [peer] = await once(server, 'connection');
  server.close();
  peer.write('unread');
  const [code, signal] = await exited;
  let received = '';
  peer.on('error', () => {}).on('data', (bytes) => (received += bytes));
  await new Promise((resolve) => peer.on('close', resolve).resume());
  return { code, signal, complete: /^(01234567)+$/.test(received) };
}

// A sanitizer has its own ways with a crash.
const endings = JSON.parse(run(node, [path.join(__dirname, 'endings.js')]).stdout).filter(
  (name) => !sanitizer || ['destroy', 'exit', 'terminated worker'].includes(name),
);

for (const name of endings) {
  test(`what was written arrives after: ${name}`, async () => {
    const expected = await end([node], name);
    assert.equal(expected.complete, true);
    for (const backend of backends) assert.deepEqual(await end(batching(backend), name), expected, backend);
  });
}

test('explore gives the chunks of a batch, and those of single writes', plainOnly, () => {
  const log = path.join(tempDir(), 'chunks');
  const command = script(`
    const net = require('node:net');
    if (process.argv[2]) {
      const socket = net.connect({ port: process.argv[2], host: '127.0.0.1', noDelay: true }, () => {
        for (const letter of 'abcd') socket.write(letter);
        socket.end();
      });
    } else {
      const chunks = [];
      const server = net.createServer((peer) => peer.on('data', (chunk) => chunks.push(chunk)) && server.close());
      server.listen(0, '127.0.0.1', () => require('node:child_process').fork(__filename, [server.address().port]));
      process.on('exit', () => require('node:fs').appendFileSync(${JSON.stringify(log)}, chunks.join(' ') + '\\n'));
    }`);
  assert.equal(explore(['--runs', 40, '--no-split'], command).status, 0);
  const seen = fs.readFileSync(log, 'utf8').split('\n');
  for (const chunks of ['a bcd', 'a b c d', 'abcd']) assert.ok(seen.includes(chunks), seen.join('; '));
});
