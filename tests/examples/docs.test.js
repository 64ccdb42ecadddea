'use strict';
// In every page each block of C or JavaScript is a whole program, and the next block is its output.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');

const { backends, buildDir, run, sanitizer, sourceDir, tempDir } = require('../support/rondo');

const directory = tempDir();
const docs = fs.readdirSync(path.join(sourceDir, 'docs')).map((name) => `docs/${name}`);
const pages = [...fs.readdirSync(sourceDir), ...docs].filter((name) => name.endsWith('.md'));

function compile(file, ...extras) {
  const flags = ['-Wall', '-Wextra', '-Werror', '-pthread', `-I${sourceDir}/include`];
  if (sanitizer) flags.push(`-fsanitize=${sanitizer === 'address' ? 'address,undefined' : sanitizer}`);
  const library = [`-L${buildDir}`, '-lrondo', `-Wl,-rpath,${buildDir}`];
  const { status, stderr } = run('cc', [...flags, file, '-o', `${file}.out`, ...extras, ...library]);
  assert.equal(status, 0, stderr);
  return [`${file}.out`];
}

// An example of one of the project's own tests checks itself.
function assertPassesAsTest(file) {
  const support = [`-I${sourceDir}/tests`, `${buildDir}/tests/libsupport_helpers.a`, '-lcmocka'];
  const { status, stderr } = run(...compile(file, ...support));
  assert.equal(status, 0, stderr);
}

for (const page of pages) {
  const markdown = fs.readFileSync(path.join(sourceDir, page), 'utf8');
  const blocks = [...markdown.matchAll(/^```(\w*)\n(.*?)^```$/gms)];
  blocks.forEach(({ 1: language, 2: source, index }, at) => {
    if (language !== 'c' && language !== 'js') return;
    test(`${page}:${markdown.slice(0, index).split('\n').length} does what the page says`, () => {
      const file = path.join(directory, `example.${language}`);
      fs.writeFileSync(file, source);
      if (source.includes('#include "support/')) return assertPassesAsTest(file);
      const [command, ...args] = language === 'c' ? compile(file) : [process.execPath, file];
      for (const backend of language === 'c' ? backends : [undefined]) {
        const { status, stdout, stderr } = run(command, args, { env: { RONDO_BACKEND: backend } });
        assert.deepEqual({ status, stdout, stderr }, { status: 0, stdout: blocks[at + 1][2], stderr: '' });
      }
    });
  });
}
