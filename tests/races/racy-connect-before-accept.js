// A client's 'connect' is taken to mean that the server has seen the connection.
const assert = require('node:assert');
const { once } = require('node:events');
const net = require('node:net');

const clients = new Set();
const server = net.createServer((socket) => clients.add(socket));

server.listen(0, '127.0.0.1', async () => {
  const client = net.connect(server.address().port, '127.0.0.1');
  await once(client, 'connect');
  assert.strictEqual(clients.size, 1);
  client.end();
  server.close();
});
