// The batches keep their places, whichever is compressed first.
const assert = require('node:assert');
const { promisify } = require('node:util');
const zlib = require('node:zlib');

const gzip = promisify(zlib.gzip);
const rows = Array.from({ length: 30_000 }, (_, id) => `${id},${id * 7919}\n`).join('');

async function archive(batches) {
  const members = await Promise.all(batches.map((batch) => gzip(batch)));
  return Buffer.concat(members);
}

archive(['id,value\n', rows]).then((file) => {
  assert.ok(String(zlib.gunzipSync(file)).startsWith('id,value\n'));
});
