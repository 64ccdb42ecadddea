'use strict';
// A file call that ended while JavaScript was busy gets its callback where it would on libuv.

const assert = require('node:assert/strict');
const test = require('node:test');

const { loops, options, outputOf } = require('./loops');

// Takes the steps in one callback, with a pause after each, and prints the usual order of their
// callbacks. A stalled pool thread may spoil a round.
async function orderOf(steps) {
  const fs = require('node:fs');
  const net = require('node:net');
  const { once } = require('node:events');
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const client = net.connect(server.address().port, '127.0.0.1').setNoDelay();
  const [peer] = await once(server, 'connection');
  const fd = fs.openSync('file', 'w');
  const start = {
    stat: (done) => fs.stat('file', done),
    write: (done) => fs.write(fd, 'x', done),
    immediate: (done) => setImmediate(done),
    socket: (done) => peer.once('data', done) && client.write('x'),
  };

  const orders = [];
  for (let round = 0; round < 5; round++) {
    await fs.promises.stat('file');
    await new Promise((resolve) => setTimeout(resolve, 3));
    const order = [];
    const ends = steps.map((step) => {
      const end = new Promise((resolve) => start[step](() => resolve(order.push(step))));
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 25);
      return end;
    });
    await Promise.all(ends);
    orders.push(order.join(' '));
  }
  console.log(orders.sort()[2]);
  process.exit();
}

const orders = ['stat immediate', 'stat socket', 'socket stat', 'write socket', 'socket write'];

for (const { name, prefix } of loops)
  test(`results come in the order in which they were ready, on ${name}`, options, () => {
    for (const order of orders) assert.equal(outputOf(prefix, orderOf, [order.split(' ')]), order);
  });
