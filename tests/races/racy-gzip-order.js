// Batches are compressed on the pool, and appended in the order in which they finish.
const assert = require('node:assert');
const { promisify } = require('node:util');
const zlib = require('node:zlib');

const gzip = promisify(zlib.gzip);
const rows = Array.from({ length: 30_000 }, (_, id) => `${id},${id * 7919}\n`).join('');

async function archive(batches) {
  const members = [];
  await Promise.all(batches.map(async (batch) => members.push(await gzip(batch))));
  return Buffer.concat(members);
}

archive(['id,value\n', rows]).then((file) => {
  assert.ok(String(zlib.gunzipSync(file)).startsWith('id,value\n'));
});
