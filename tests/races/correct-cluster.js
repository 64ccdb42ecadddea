// Two workers share a port. The last of their channels is not referenced, so its end has to be seen
// with its last message for the callback of disconnect to run.
const cluster = require('node:cluster');
const http = require('node:http');
const { text } = require('node:stream/consumers');

async function visit({ port }) {
  const get = () => new Promise((resolve) => http.get({ host: '127.0.0.1', port, agent: false }, resolve));
  console.log(await Promise.all([get().then(text), get().then(text), get().then(text)]));
  cluster.disconnect(() => console.log('done'));
}

if (cluster.isPrimary) {
  let starting = [cluster.fork(), cluster.fork()].length;
  cluster.on('listening', (worker, address) => --starting || visit(address));
} else {
  http.createServer((request, response) => response.end('hi')).listen(0, '127.0.0.1');
}
