'use strict';
// In these pages each block of C or JavaScript is a whole program, and the next block is its output.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');

const { backends, buildDir, run, sanitizer, sourceDir, tempDir } = require('../support/rondo');

const pages = ['embedding.md', 'phases.md', 'promises.md'];

function compile(file) {
  const flags = ['-Wall', '-Wextra', '-Werror', '-pthread', `-I${sourceDir}/include`];
  if (sanitizer) flags.push(`-fsanitize=${sanitizer === 'address' ? 'address,undefined' : sanitizer}`);
  const library = [`-L${buildDir}`, '-lrondo', `-Wl,-rpath,${buildDir}`];
  const { status, stderr } = run('cc', [...flags, file, '-o', `${file}.out`, ...library]);
  assert.equal(status, 0, stderr);
  return [`${file}.out`];
}

for (const page of pages) {
  const markdown = fs.readFileSync(path.join(sourceDir, 'docs', page), 'utf8');
  const blocks = [...markdown.matchAll(/^```(\w*)\n(.*?)^```$/gms)];
  blocks.forEach(({ 1: language, 2: source, index }, at) => {
    if (language !== 'c' && language !== 'js') return;
    test(`docs/${page}:${markdown.slice(0, index).split('\n').length} prints what the page says`, () => {
      const file = path.join(tempDir(), `example.${language}`);
      fs.writeFileSync(file, source);
      const [command, ...args] = language === 'c' ? compile(file) : [process.execPath, file];
      for (const backend of language === 'c' ? backends : [undefined]) {
        const { status, stdout, stderr } = run(command, args, { env: { RONDO_BACKEND: backend } });
        assert.deepEqual({ status, stdout, stderr }, { status: 0, stdout: blocks[at + 1][2], stderr: '' });
      }
    });
  });
}
