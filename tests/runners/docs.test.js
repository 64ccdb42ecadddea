'use strict';
// The flaky test of docs/explore.md is found, replayed, explained and fixed as the page says.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');

const { run, sanitizer, sourceDir } = require('../support/rondo');
const { assertNoAlarm, assertOneAlarm, assertReplays, node, project } = require('./project');

const page = fs.readFileSync(path.join(sourceDir, 'docs/explore.md'), 'utf8');
const blocks = (language) =>
  [...page.matchAll(new RegExp(`^\`{3}${language}\n(.*?)^\`{3}$`, 'gms'))].map(([, text]) => text);

const files = { 'package.json': blocks('json')[0] };
for (const source of blocks('javascript')) files[/^\/\/ (\S+)/.exec(source)[1]] = source;

const plainOnly = { skip: Boolean(sanitizer) };
const withNpm = { skip: Boolean(sanitizer) || run('sh', ['-c', 'command -v npm']).status !== 0 };

function fixed(source) {
  const [diff] = blocks('diff');
  const [before, after] = [/^\+.*\n/gm, /^-.*\n/gm].map((other) => diff.replace(other, '').replace(/^./gm, ''));
  assert(source.includes(before));
  return source.replace(before, after);
}

test('through npm test, the race is found and replayed, and the fix ends it', withNpm, () => {
  const suite = project(files);
  const found = suite.explore(['--runs', '2', '--json'], ['npm', 'test']);
  const { outcomes } = JSON.parse(found.stdout);
  assert.deepEqual([found.status, ...outcomes.map(({ exit }) => exit)], [1, 0, 1]);
  const replay = `rondo run --schedule ${outcomes[1].schedule} -- npm test`;
  assertReplays(suite, { replay }, /the session is still there/);

  suite.write('logout.js', fixed(files['logout.js']));
  assertNoAlarm(suite.explore(['--runs', '2'], ['npm', 'test']));
});

test('the explanation names the lines that the page does, and so does the trace', plainOnly, () => {
  const suite = project(files);
  const alarm = assertOneAlarm(suite.explore(['--runs', '2'], [node, 'logout.test.js']));
  const places = (text) => text.match(/logout\S*:\d+/g);
  assert.deepEqual(places(alarm.causes), places(/It comes when\n(.*)/.exec(page)[1]));

  const { stderr } = suite.shell(alarm.replay.replace('rondo run', 'rondo trace'));
  assert.match(stderr, / await +logout\.test\.js:16 .* file +logout\.js:7 /s);
});
