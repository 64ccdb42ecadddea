// `for await` takes the next record when the last one has been saved.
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

(async () => {
  for await (const price of Readable.from(prices())) await fs.promises.writeFile('latest', price);
})();
process.on('beforeExit', () => assert.strictEqual(fs.readFileSync('latest', 'utf8'), '105'));
