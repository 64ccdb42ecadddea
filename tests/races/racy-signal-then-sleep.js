// A signal is taken to have been handled after a short sleep.
const assert = require('node:assert');

let reloads = 0;
process.on('SIGHUP', () => reloads++);

async function main() {
  const service = setInterval(() => {}, 60_000);
  await new Promise(setImmediate);
  process.kill(process.pid, 'SIGHUP');
  await new Promise((resolve) => setTimeout(resolve, 5));
  assert.strictEqual(reloads, 1);
  clearInterval(service);
}
main();
