// Two writes with a pause between them are taken to arrive as two chunks.
const assert = require('node:assert');
const net = require('node:net');

const server = net.createServer((socket) => {
  const commands = [];
  socket.on('data', (chunk) => commands.push(String(chunk).trim()));
  socket.on('end', () => {
    assert.deepStrictEqual(commands, ['LOGIN', 'QUIT']);
    server.close();
  });
});
server.listen(0, '127.0.0.1', () => {
  const client = net.connect(server.address().port, '127.0.0.1', () => {
    client.write('LOGIN\n', () => setTimeout(() => client.end('QUIT\n'), 8));
  });
});
