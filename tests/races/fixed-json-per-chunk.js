// Messages are cut from the stream at their newlines.
const assert = require('node:assert');
const net = require('node:net');
const readline = require('node:readline');

const server = net.createServer((socket) => {
  readline.createInterface({ input: socket }).on('line', (message) => {
    assert.deepStrictEqual(JSON.parse(message), { method: 'add', params: [1, 2] });
    server.close();
  });
});
server.listen(0, '127.0.0.1', () => {
  const request = JSON.stringify({ method: 'add', params: [1, 2] });
  net.connect(server.address().port, '127.0.0.1').end(`${request}\n`);
});
