// A stream does not wait for an async 'data' listener, so records are saved out of order.
const assert = require('node:assert');
const fs = require('node:fs');
const { Readable } = require('node:stream');
const { setTimeout: sleep } = require('node:timers/promises');
require('./scratch')();

async function* prices() {
  yield '100';
  await sleep(10);
  yield '105';
}

Readable.from(prices()).on('data', async (price) => {
  await fs.promises.writeFile('latest', price);
});
process.on('beforeExit', () => assert.strictEqual(fs.readFileSync('latest', 'utf8'), '105'));
