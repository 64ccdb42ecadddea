// A short sleep stands in for waiting until the log is written.
const assert = require('node:assert');
const fs = require('node:fs');
require('./scratch')();

const log = fs.createWriteStream('app.log');
log.write('started\n');
log.end();
setTimeout(() => assert.strictEqual(fs.readFileSync('app.log', 'utf8'), 'started\n'), 15);
