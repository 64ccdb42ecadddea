// The test waits for the signal to be handled.
const assert = require('node:assert');
const { once } = require('node:events');

let reloads = 0;
process.on('SIGHUP', () => reloads++);

async function main() {
  const service = setInterval(() => {}, 60_000);
  await new Promise(setImmediate);
  process.kill(process.pid, 'SIGHUP');
  await once(process, 'SIGHUP');
  assert.strictEqual(reloads, 1);
  clearInterval(service);
}
main();
