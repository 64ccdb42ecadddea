// Each 'data' event is taken to be one whole message.
const assert = require('node:assert');
const net = require('node:net');

const server = net.createServer((socket) => {
  socket.on('data', (message) => {
    assert.deepStrictEqual(JSON.parse(message), { method: 'add', params: [1, 2] });
    server.close();
  });
});
server.listen(0, '127.0.0.1', () => {
  const request = JSON.stringify({ method: 'add', params: [1, 2] });
  net.connect(server.address().port, '127.0.0.1').end(`${request}\n`);
});
