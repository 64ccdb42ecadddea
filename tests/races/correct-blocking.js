// The pool goes on while the loop's thread waits for it: asleep, in a read, or in a busy loop.
const assert = require('node:assert');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
require('./scratch')();

execFileSync('mkfifo', ['fifo']);
const fifo = fs.openSync('fifo', 'r+');
fs.write(fifo, 'x', () => {});
assert.strictEqual(fs.readSync(fifo, Buffer.alloc(1)), 1);

fs.mkdir('polled', () => {});
while (!fs.existsSync('polled'));

fs.mkdir('slept', () => {});
for (let tries = 0; !fs.existsSync('slept'); tries++) {
  assert.ok(tries < 100);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
}
