'use strict';
// In these pages a `javascript` block is a program, and the next block is its terminal view.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');

const { rondo, sourceDir } = require('../support/rondo');
const { directory, node, scratch } = require('./traces');

// Without what varies: turns, times, and poll's waits.
function rows(view) {
  return view
    .split('\nsummary')[0]
    .split('\n')
    .filter((line) => /^[ \d]{4} {2}/.test(line) && !line.includes(' waited '))
    .map((line) => line.slice(4).replace(/[\d.]+ [µm]?s\b/g, '').trim().split(/ +/).join(' '));
}

for (const page of ['README.md', 'docs/phases.md', 'docs/tracing.md']) {
  const markdown = fs.readFileSync(path.join(sourceDir, page), 'utf8');
  const examples = markdown.matchAll(/^```javascript\n(\/\/ (\S+)\n.*?)^```\n\n```text\n(.*?)^```/gms);
  for (const [, source, name, view] of examples) {
    test(`${page} shows the trace of ${name}`, () => {
      scratch(name, source);
      const { stderr } = rondo(['trace', '--', node, name], { cwd: directory });
      const inAnyOrder = (text) => rows(text).map((row) => row.replace(/ \d+/, '')).sort();
      const compared = name === 'race.js' ? inAnyOrder : rows;
      assert(rows(view).length > 1);
      assert.deepEqual(compared(stderr), compared(view));
    });
  }
}
