'use strict';
// A ready descriptor, and a read that is cut.
const net = require('node:net');

const server = net.createServer((socket) => {
  socket.on('data', (chunk) => console.log(String(chunk)));
  server.close();
});
server.listen(0, '127.0.0.1', () => net.connect(server.address().port, '127.0.0.1').end('abcdefgh'));
setTimeout(() => console.log('timer'), 5);
