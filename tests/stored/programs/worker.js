'use strict';
// The start of a worker, and a message from it.
const { Worker, isMainThread, parentPort } = require('node:worker_threads');

if (isMainThread) {
  new Worker(__filename).on('message', console.log);
  setTimeout(() => console.log('timer'), 14);
} else {
  parentPort.postMessage('message');
}
