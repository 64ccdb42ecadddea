// The commands are split from the whole text, however it arrived.
const assert = require('node:assert');
const net = require('node:net');

const server = net.createServer((socket) => {
  let text = '';
  socket.on('data', (chunk) => (text += chunk));
  socket.on('end', () => {
    const commands = text.trim().split('\n');
    assert.deepStrictEqual(commands, ['LOGIN', 'QUIT']);
    server.close();
  });
});
server.listen(0, '127.0.0.1', () => {
  const client = net.connect(server.address().port, '127.0.0.1', () => {
    client.write('LOGIN\n', () => setTimeout(() => client.end('QUIT\n'), 8));
  });
});
