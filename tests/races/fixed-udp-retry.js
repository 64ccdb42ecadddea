// The server applies each request once, however often it comes.
const assert = require('node:assert');
const dgram = require('node:dgram');

let balance = 0;
const applied = new Set();
const server = dgram.createSocket('udp4', (message, peer) => {
  const { id, amount } = JSON.parse(message);
  if (!applied.has(id)) balance += amount;
  applied.add(id);
  server.send(id, peer.port, peer.address);
});

server.bind(0, '127.0.0.1', () => {
  const client = dgram.createSocket('udp4').bind(0, '127.0.0.1');
  const send = () => client.send('{"id": "a", "amount": 5}', server.address().port, '127.0.0.1');
  const retry = setInterval(send, 10);
  send();
  client.once('message', () => {
    clearInterval(retry);
    client.unref();
    server.unref();
  });
});
process.on('exit', () => assert.strictEqual(balance, 5));
