'use strict';

const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

/** Moves into a fresh directory that holds `files` and is removed at exit. */
module.exports = function scratch(files = {}) {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'rondo-race-'));
  process.on('exit', () => fs.rmSync(dir, { recursive: true, force: true }));
  process.chdir(dir);
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(name, text);
};
