'use strict';
// cut_traces.js DIRECTORY TRACE...: writes each trace as many, of a few events each. In a short
// seed, a change is likely to meet a value that matters.

const fs = require('node:fs');
const path = require('node:path');

const EVENTS = 6;
const [directory, ...files] = process.argv.slice(2);

for (const file of files) {
  const { traceEvents, rondo } = JSON.parse(fs.readFileSync(file, 'utf8'));
  for (let at = 0; at < traceEvents.length; at += EVENTS) {
    const about = at ? { format: rondo.format } : rondo;
    const piece = { traceEvents: traceEvents.slice(at, at + EVENTS), rondo: about };
    fs.writeFileSync(path.join(directory, `${at}-${path.basename(file)}`), JSON.stringify(piece));
  }
}
