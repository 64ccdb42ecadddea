// The copy is checked when the whole pipeline has finished.
const assert = require('node:assert');
const fs = require('node:fs');
const { pipeline } = require('node:stream');
require('./scratch')({ 'upload.csv': 'a,b\n1,2\n' });

function check() {
  fs.readFile('stored.csv', 'utf8', (error, text) => assert.strictEqual(text, 'a,b\n1,2\n'));
}

const source = fs.createReadStream('upload.csv');
pipeline(source, fs.createWriteStream('stored.csv'), check);
