'use strict';
// What the two Node programs of the soak share. They are the twins of those in C.

const v8 = require('node:v8');

const below = (limit) => Math.floor(Math.random() * limit);

function soak({ churn, report, finish }) {
  const churning = setInterval(churn, 10);
  process.stdin.on('data', () => {
    globalThis.gc();
    // Under this churn V8 keeps ever more pages of its heap that are free, on libuv too.
    const heap = v8.getHeapStatistics();
    console.log(JSON.stringify({ ...report(), free: heap.total_physical_size - heap.used_heap_size }));
  });
  process.stdin.on('end', () => {
    clearInterval(churning);
    finish();
  });
}

module.exports = { below, soak };
