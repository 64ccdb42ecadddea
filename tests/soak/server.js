'use strict';
// server.js TIMERS: echoes, and holds that many timers.

const assert = require('node:assert/strict');
const net = require('node:net');
const { below, soak } = require('./soaker');

const count = Number(process.argv[2]);
const timers = new Array(count).fill(null);
const delays = new Uint32Array(count);
const dues = new Float64Array(count);
let fired = 0;
let changed = 0;

// Node counts from a clock that it has rounded down to a millisecond.
function onTimer(index) {
  assert.ok(performance.now() > dues[index] - 1);
  fired++;
  arm(index);
}

function arm(index) {
  delays[index] = 1 + 100 * below(1200);
  dues[index] = performance.now() + delays[index];
  timers[index] = setTimeout(onTimer, delays[index], index);
}

function churn() {
  for (let i = 0; i < 50; i++, changed += 2) {
    const [restarted, replaced] = [below(count), below(count)];
    dues[restarted] = performance.now() + delays[restarted];
    timers[restarted].refresh();
    clearTimeout(timers[replaced]);
    arm(replaced);
  }
}

const server = net.createServer({ noDelay: true }, (peer) => peer.pipe(peer));

function report() {
  const now = performance.now();
  const overdue = now - dues.reduce((oldest, due) => Math.min(oldest, due), now);
  return { port: server.address().port, fired, changed, overdue };
}

function finish() {
  server.close();
  timers.forEach(clearTimeout);
}

server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }, () => {
  for (let index = 0; index < count; index++) arm(index);
  soak({ churn, report, finish });
});
