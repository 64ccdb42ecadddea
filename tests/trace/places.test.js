'use strict';
// A trace names the user's own lines: through source maps, and behind a package.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');

const { compiled, forms, write } = require('../agent/compiled');
const { rondo } = require('../support/rondo');
const { node, scratch, trace, traceScript } = require('./traces');

const FAILS = `async function main(): Promise<void> {
  await null; // mark
  throw new Error('oh'); // mark
}
main();`;

for (const form of forms.slice(0, 2))
  test(`an await and an error have their TypeScript lines for ${form}`, () => {
    const { args, marks } = compiled(form, FAILS);
    const { callbacks, flat } = trace([node, ...args]);
    assert.match(callbacks.find(({ kind }) => kind === 'await').at, new RegExp(marks[0]));
    for (const field of ['at', 'text']) assert.match(flat('error')[0][field], new RegExp(marks[1]));
  });

test('a source that is only in its map is in the trace', () => {
  const { args, dir } = compiled(forms[0], FAILS);
  const [source, map] = [path.join(dir, 'src/app é.ts'), `${args[0]}.map`];
  const text = fs.readFileSync(source, 'utf8');
  fs.writeFileSync(map, JSON.stringify({ ...JSON.parse(fs.readFileSync(map)), sourcesContent: [text] }));
  fs.rmSync(source);
  assert.deepEqual(trace([node, ...args], { cwd: dir }).about.sources, { 'src/app é.ts': text });
});

test("what a package schedules or writes also has the project's line that called it", () => {
  write(scratch('node_modules/@log/later/index.js'), `module.exports = (text) => {
    process.stdout.write(text);
    setImmediate(function flush() { setImmediate(function again() {}); });
  };`);
  const { callbacks, flat, file } = traceScript(`const log = require('@log/later');
    for (let i = 0; i < 2; i++) {
      log('a');
      log('b');
    }`);
  const inner = 'node_modules/@log/later/index.js';
  const placesOf = (events) => events.map(({ at, projectAt }) => `${at} ${projectAt}`);
  const named = (wanted) => placesOf(callbacks.filter(({ name }) => name === wanted));
  assert.deepEqual(placesOf(flat('output')), [3, 4, 3, 4].map((line) => `${inner}:2 app.js:${line}`));
  assert.deepEqual(named('flush'), [3, 4, 3, 4].map((line) => `${inner}:3 app.js:${line}`));
  assert.deepEqual(named('again'), Array(4).fill(`${inner}:3 undefined`));
  assert.match(rondo(['trace', '--from', file]).stdout, /flush +immediate +app\.js:4 .* via @log\/later\n/);
});
