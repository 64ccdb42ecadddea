'use strict';
// A callback in every phase that a Node program can reach, and an HTTP round trip. Each step starts
// the next, so the order is the same in every run. phases.c is the same program in C.

const http = require('node:http');
const net = require('node:net');

/**
 * @param {string} phase
 * @param {string} text
 */
function say(phase, text) {
  console.log(phase.padEnd(11) + text);
}

const server = http.createServer((request, response) => {
  say('poll', `the server gets ${request.method} ${request.url}`);
  response.end('hello');
});

function connectToNothing() {
  say('timers', 'a timer connects to a Unix socket that does not exist');
  net.connect('/dev/null/no-socket').on('error', (/** @type {NodeJS.ErrnoException} */ error) => {
    say('pending', `the kernel said ${error.code} at once; the callback waited until now`);
    server.listen(0, '127.0.0.1', sendRequest);
  });
}

function sendRequest() {
  const { port } = /** @type {net.AddressInfo} */ (server.address());
  http.get({ host: '127.0.0.1', port, path: '/', agent: false }, (response) => {
    let body = '';
    response.on('data', (chunk) => (body += chunk));
    response.on('end', () => {
      say('poll', `the client gets ${response.statusCode} "${body}", and starts four things:`);
      startFourThings(response.socket);
    });
  });
}

/**
 * They run in the opposite order.
 * @param {net.Socket} socket
 */
function startFourThings(socket) {
  setTimeout(() => {
    say('timers', '1. a timer, which closes the server');
    server.close();
  }, 0);
  socket.on('close', () => say('close', '2. closing its socket')).destroy();
  setImmediate(() => say('check', '3. an immediate'));
  process.nextTick(() => say('tick', '4. a tick'));
}

process.on('exit', () => say('exit', 'nothing keeps the loop alive'));
setTimeout(connectToNothing, 0);
Promise.resolve().then(() => say('microtask', "a promise's reaction runs after the ticks"));
process.nextTick(() => say('tick', 'a tick runs before the loop goes on'));
say('main', 'the main code runs to its end');
