// The temporary file is removed when its reader has closed it.
const assert = require('node:assert');
const fs = require('node:fs');
const { text } = require('node:stream/consumers');
require('./scratch')({ 'report.tmp': 'totals' });

function download(name) {
  const stream = fs.createReadStream(name);
  stream.on('close', () => fs.promises.unlink(name));
  return stream;
}

text(download('report.tmp')).then((body) => assert.strictEqual(body, 'totals'));
