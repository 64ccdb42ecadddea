// The source's 'end' is taken to mean that the copy has been written.
const assert = require('node:assert');
const fs = require('node:fs');
require('./scratch')({ 'upload.csv': 'a,b\n1,2\n' });

function check() {
  fs.readFile('stored.csv', 'utf8', (error, text) => assert.strictEqual(text, 'a,b\n1,2\n'));
}

const source = fs.createReadStream('upload.csv');
source.pipe(fs.createWriteStream('stored.csv'));
source.on('end', () => setTimeout(check, 5));
