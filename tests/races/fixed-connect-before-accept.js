// The test waits for the server to see the connection.
const assert = require('node:assert');
const { once } = require('node:events');
const net = require('node:net');

const clients = new Set();
const server = net.createServer((socket) => clients.add(socket));

server.listen(0, '127.0.0.1', async () => {
  const client = net.connect(server.address().port, '127.0.0.1');
  await Promise.all([once(client, 'connect'), once(server, 'connection')]);
  assert.strictEqual(clients.size, 1);
  client.end();
  server.close();
});
