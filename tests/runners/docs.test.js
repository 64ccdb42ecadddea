'use strict';
// The flaky test of docs/explore.md is found, replayed and fixed as the page says.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { stripVTControlCharacters } = require('node:util');

const { sourceDir } = require('../support/rondo');
const { projectWithRunners, runners } = require('./project');

const read = (file) => fs.readFileSync(path.join(sourceDir, file), 'utf8');
const page = read('docs/explore.md');
const blocks = (language) =>
  [...page.matchAll(new RegExp(`^\`{3}${language}\n(.*?)^\`{3}$`, 'gms'))].map(([, text]) => text);

const files = { 'package.json': '{"scripts": {"test": "vitest run"}}' };
for (const source of blocks('typescript')) files[/^\/\/ (\S+)/.exec(source)[1]] = source;

const { skip, command } = runners.find(({ name }) => name === 'Vitest');

function fixed(source) {
  const [diff] = blocks('diff');
  const [before, after] = [/^\+.*\n/gm, /^-.*\n/gm].map((other) => diff.replace(other, '').replace(/^./gm, ''));
  assert(source.includes(before));
  return source.replace(before, after);
}

// Without its counts, and up to its replay.
const flakyIn = (report) => /^Flaky: .*?(?=^ {2}Replay)/ms.exec(report)?.[0].replace(/\d+ of \d+ runs/, '');

test('the report is that of the page and the README, it replays, and the fix ends it', { skip }, () => {
  const suite = projectWithRunners(files);
  const explore = (...given) => suite.rondo(['explore', '--runs', '2', '--timeout', '60s', '--', ...given]);
  const found = explore(...command);
  assert.equal(found.status, 1, found.stdout + found.stderr);
  assert.equal(flakyIn(found.stdout), flakyIn(page));
  assert.equal(flakyIn(read('README.md')), flakyIn(page));

  const replay = suite.shell(/Replay: (.*) -- /.exec(found.stdout)[1] + ' -- npm test');
  assert.equal(replay.status, 1);
  assert.match(stripVTControlCharacters(replay.stderr), /FAIL +logout\.test\.ts > logging out ends the session/);
  assert.doesNotMatch(replay.stderr, /^rondo:/m);

  suite.write('logout.ts', fixed(files['logout.ts']));
  const { status, stdout } = explore('npm', 'test');
  assert.deepEqual([status, stdout.split('.')[0]], [0, '2 runs of 1 test under Vitest: none failed']);
});
