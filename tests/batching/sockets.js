'use strict';
// What the programs of this directory share. They run with and without rondo.

const assert = require('node:assert/strict');
const { once } = require('node:events');
const net = require('node:net');

const probe = require(process.env.PROBE);

const BURST = '01234567';
const expectsBatches = process.env.EXPECT_BATCHES === '1';

// Not by `_handle.fd`, which would end the batching.
const fdOf = (socket) => (socket.probed ??= probe.findSocket((socket.localPort << 16) | socket.remotePort));

// A socket with TCP_NODELAY that does not read until it is resumed.
async function dial(port) {
  const socket = net.connect({ port, host: '127.0.0.1', noDelay: true }).pause();
  await once(socket, 'connect');
  fdOf(socket);
  return socket;
}

// rondo batches where that has paid of late. Long bursts to this socket see to it, so that those under
// test can be short: the kernel itself holds back what exceeds its congestion window.
let primed;

async function connect(port) {
  if (!primed) {
    const server = net.createServer((peer) => peer.unref() && server.close()).listen(0, '127.0.0.1');
    await once(server, 'listening');
    primed = (await dial(server.address().port)).unref();
  }
  return dial(port);
}

function prime() {
  for (let i = 0; i < 100; i++) primed.write('.');
}

// Both ends of a connection, neither of which reads yet.
async function pair(prepareServer = () => {}) {
  const server = net.createServer({ pauseOnConnect: true, noDelay: true }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  prepareServer(server);
  const [client, [served]] = await Promise.all([connect(server.address().port), once(server, 'connection')]);
  server.close();
  fdOf(served);
  return [client, served];
}

function burst(socket) {
  for (const character of BURST) socket.write(character);
}

// Writes bursts until rondo holds the end of one, which on a busy machine may take several. It also
// stops rondo's timer, unless `timed`, so the bytes leave only if what follows sends them.
function hold(socket, { timed = false } = {}) {
  for (let tries = 0; tries < 1000; tries++) {
    prime();
    burst(socket);
    if (!expectsBatches) return;
    if (!timed) probe.armedTimers(1);
    if (probe.corked(fdOf(socket)) && probe.unsent(fdOf(socket)) > 0) return;
    sleep(1);
  }
  assert.fail('no write was held');
}

// Whether any of a number of bursts is.
function isBatched(socket, write = burst) {
  return Array.from({ length: 20 }).some(() => {
    prime();
    write(socket);
    return probe.corked(fdOf(socket)) === 1;
  });
}

const sleep = (milliseconds) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);

module.exports = { BURST, burst, connect, fdOf, hold, isBatched, pair, probe, sleep };
