// Two read-modify-write cycles on one file overlap, and one update is lost.
const assert = require('node:assert');
const fs = require('node:fs/promises');
require('./scratch')({ hits: '0' });

async function increment() {
  const hits = Number(await fs.readFile('hits', 'utf8'));
  await fs.writeFile('hits', String(hits + 1));
}

async function main() {
  const first = increment();
  await new Promise((resolve) => setTimeout(resolve, 25));
  await Promise.all([first, increment()]);
  assert.strictEqual(await fs.readFile('hits', 'utf8'), '2');
}
main();
