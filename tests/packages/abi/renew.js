'use strict';
// renew.js LIBRARY: stores the library's ABI as the baseline, and shows what that breaks.

const fs = require('node:fs');

const { baselineFile, breaches, describe, readLibrary } = require('./interface');

const current = describe(readLibrary(process.argv[2]));
const report = fs.existsSync(baselineFile) && breaches(fs.readFileSync(baselineFile, 'utf8'), current);
if (report) console.error(`Programs that were built for the old baseline would break:\n\n${report}`);
fs.writeFileSync(baselineFile, current);
