// The test waits until the log is written.
const assert = require('node:assert');
const fs = require('node:fs');
require('./scratch')();

const log = fs.createWriteStream('app.log');
log.write('started\n');
log.end(() => assert.strictEqual(fs.readFileSync('app.log', 'utf8'), 'started\n'));
