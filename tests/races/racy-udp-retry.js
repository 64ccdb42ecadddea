// A request is sent again when its answer is late, and the server then applies it twice.
const assert = require('node:assert');
const dgram = require('node:dgram');

let balance = 0;
const server = dgram.createSocket('udp4', (message, peer) => {
  const { id, amount } = JSON.parse(message);
  balance += amount;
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
