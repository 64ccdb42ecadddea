// A temporary file is removed a moment after its reader was started.
const assert = require('node:assert');
const fs = require('node:fs');
const { text } = require('node:stream/consumers');
require('./scratch')({ 'report.tmp': 'totals' });

function download(name) {
  const stream = fs.createReadStream(name);
  setTimeout(() => fs.promises.unlink(name), 5);
  return stream;
}

text(download('report.tmp')).then((body) => assert.strictEqual(body, 'totals'));
