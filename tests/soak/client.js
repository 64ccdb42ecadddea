'use strict';
// client.js PORT CONNECTIONS: holds that many connections, and checks what they echo.

const assert = require('node:assert/strict');
const { randomBytes } = require('node:crypto');
const net = require('node:net');
const { below, soak } = require('./soaker');

const PERIOD = 262139;
const BUSY_CONNECTIONS = 8;
const CONNECTS_PER_ROUND = 50;

const [port, wanted] = process.argv.slice(2).map(Number);
const bytes = Buffer.alloc(2 * PERIOD, randomBytes(PERIOD));
const bytesAt = (position, size) => bytes.subarray(position % PERIOD, (position % PERIOD) + size);
const connections = [];
let ended = 0;
let checked = 0;
let finishing = false;

function open(index) {
  const start = below(PERIOD);
  const one = { socket: net.connect(port, '127.0.0.1'), sent: start, echoed: start };
  connections[index] = one;
  one.socket.on('data', (data) => {
    assert.ok(data.equals(bytesAt(one.echoed, data.length)));
    one.echoed += data.length;
    checked += data.length;
  });
  one.socket.on('close', () => {
    assert.ok(one.ending && one.echoed === one.sent);
    ended++;
    if (!finishing) open(index);
  });
}

function send(one) {
  const size = 1 + below(below(500) ? 4096 : PERIOD);
  if (one.ending) return;
  one.socket.write(bytesAt(one.sent, size));
  one.sent += size;
}

function end(one) {
  if (!one.ending) one.socket.end();
  one.ending = true;
}

function churn() {
  for (let i = 0; i < CONNECTS_PER_ROUND && connections.length < wanted; i++) {
    open(connections.length);
  }
  for (let i = 0; i < 10; i++) {
    send(connections[below(i < 2 ? BUSY_CONNECTIONS : connections.length)]);
  }
  if (below(2)) end(connections[below(connections.length)]);
}

function finish() {
  finishing = true;
  connections.forEach(end);
}

soak({ churn, finish, report: () => ({ opened: connections.length, ended, checked }) });
