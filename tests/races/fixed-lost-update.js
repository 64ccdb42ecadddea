// Updates of the file take turns.
const assert = require('node:assert');
const fs = require('node:fs/promises');
require('./scratch')({ hits: '0' });

async function increment() {
  const hits = Number(await fs.readFile('hits', 'utf8'));
  await fs.writeFile('hits', String(hits + 1));
}

let queue = Promise.resolve();
const hit = () => (queue = queue.then(increment));

async function main() {
  const first = hit();
  await new Promise((resolve) => setTimeout(resolve, 25));
  await Promise.all([first, hit()]);
  assert.strictEqual(await fs.readFile('hits', 'utf8'), '2');
}
main();
