// The parser waits for a frame's header as well as for its body.
const assert = require('node:assert');
const net = require('node:net');

const server = net.createServer((socket) => {
  let buffered = Buffer.alloc(0);
  socket.on('data', (chunk) => {
    buffered = Buffer.concat([buffered, chunk]);
    if (buffered.length < 4) return;
    if (buffered.length < 4 + buffered.readUInt32BE(0)) return;
    assert.strictEqual(buffered.toString('utf8', 4), 'the body of the frame');
    server.close();
  });
});
server.listen(0, '127.0.0.1', () => {
  const frame = Buffer.from('....the body of the frame');
  frame.writeUInt32BE(frame.length - 4);
  net.connect(server.address().port, '127.0.0.1').end(frame);
});
