// Each file keeps its place, whenever its read finishes.
const assert = require('node:assert');
const fs = require('node:fs/promises');
require('./scratch')({ 'licence.js': '// MIT\n', 'vendor.js': 'x;'.repeat(2_000_000) });

async function bundle(names) {
  const parts = await Promise.all(names.map((name) => fs.readFile(name, 'utf8')));
  return parts.join('');
}

bundle(['licence.js', 'vendor.js']).then((text) => assert.ok(text.startsWith('// MIT')));
