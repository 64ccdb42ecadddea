// A listener is added after an await, by when its event may have passed.
const assert = require('node:assert');
const { once } = require('node:events');
const fs = require('node:fs');
require('./scratch')({ 'video.bin': 'v'.repeat(300_000) });

let sent = 0;
let report;

async function upload(name) {
  const stream = fs.createReadStream(name).on('data', (chunk) => (sent += chunk.length));
  const { size } = await fs.promises.stat(name);
  await once(stream, 'close');
  report = `${sent} of ${size}`;
}

upload('video.bin');
process.on('exit', () => assert.strictEqual(report, '300000 of 300000'));
