'use strict';
// A service for the tests to trace. Ten requests are in flight, whose handlers block, read a file,
// and set a timer. /orders/3 blocks longest, and /orders/7 also queries a slow database.

const fs = require('node:fs');
const http = require('node:http');
const net = require('node:net');
const { Worker, isMainThread, parentPort } = require('node:worker_threads');

function block(milliseconds) {
  for (const end = performance.now() + milliseconds; performance.now() < end; );
}

function serve(database) {
  const query = () => new Promise((resolve) => database.once('data', resolve).write('SELECT'));
  let waiting = [];
  const server = http.createServer(async function handle(request, response) {
    const order = Number(/\d/.exec(request.url)[0]);
    // None goes on until all are there.
    await new Promise((resolve) => {
      waiting.push(resolve);
      if (waiting.length < 10) return;
      for (const each of waiting) setImmediate(each);
      waiting = [];
    });
    block(order === 3 ? 150 : 5);
    if (order === 7) await query();
    fs.readFile(__filename, function onRead() {
      setTimeout(function answer() {
        response.statusCode = order === 5 ? 404 : 200;
        response.end(() => console.log(`answered ${order}`));
      }, 20);
    });
  });
  return server;
}

if (isMainThread) {
  const worker = new Worker(__filename, { name: 'others' });
  worker.once('message', (port) => {
    const database = net.connect(port, '127.0.0.1');
    const server = serve(database).listen(0, '127.0.0.1', () => worker.postMessage(server.address().port));
    worker.once('message', () => {
      server.close();
      database.end();
    });
  });
} else {
  const database = net.createServer((socket) => socket.on('data', () => setTimeout(() => socket.write('row'), 400)));
  database.listen(0, '127.0.0.1', () => parentPort.postMessage(database.address().port));
  parentPort.once('message', async (port) => {
    const get = (_, order) =>
      new Promise((resolve) => {
        const options = { host: '127.0.0.1', port, path: `/orders/${order}?key=secret`, agent: false };
        http.get(options, (response) => response.resume().on('end', resolve));
      });
    await Promise.all(Array.from({ length: 10 }, get));
    database.close();
    parentPort.postMessage('done');
  });
}
