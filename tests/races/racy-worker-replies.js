// Replies from two workers are matched to requests by the order in which they come.
const assert = require('node:assert');
const { once } = require('node:events');
const { Worker, isMainThread, parentPort } = require('node:worker_threads');

const fibonacci = (n) => (n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2));

async function main() {
  const workers = [new Worker(__filename), new Worker(__filename)];
  await Promise.all(workers.map((worker) => once(worker, 'message')));
  const waiting = [];
  for (const worker of workers) worker.on('message', (value) => waiting.shift()(value));
  const ask = (worker, n) =>
    new Promise((resolve) => {
      waiting.push(resolve);
      worker.postMessage(n);
    });
  assert.deepStrictEqual(await Promise.all([ask(workers[0], 5), ask(workers[1], 32)]), [5, 2178309]);
  for (const worker of workers) worker.terminate();
}

if (isMainThread) {
  main();
} else {
  parentPort.on('message', (n) => parentPort.postMessage(fibonacci(n)));
  parentPort.postMessage('ready');
}
