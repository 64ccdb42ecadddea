// One connection subscribes and another then publishes; the broker may see them the other way round.
const assert = require('node:assert');
const { once } = require('node:events');
const net = require('node:net');
const readline = require('node:readline');

const subscribers = [];
const broker = net.createServer((socket) => {
  readline.createInterface({ input: socket }).on('line', (line) => {
    if (line === 'SUB') {
      subscribers.push(socket);
      socket.write('OK\n');
    } else {
      socket.end(`${subscribers.length}\n`);
    }
  });
});

async function main() {
  await once(broker.listen(0, '127.0.0.1'), 'listening');
  const reader = net.connect(broker.address().port, '127.0.0.1').resume();
  await once(reader, 'connect');
  reader.write('SUB\n');
  const writer = net.connect(broker.address().port, '127.0.0.1');
  writer.write('PUB news\n');
  const [reached] = await once(readline.createInterface({ input: writer }), 'line');
  assert.strictEqual(reached, '1');
  reader.end();
  broker.close();
}
main();
