'use strict';
// What users stored with an earlier release still works. Release 0.1.0 printed the tokens in r1.json
// and saved the files in traces/, so neither is ever made anew.
//
// r1.json lists [token, exit status, stdout] for each program. Between them the tokens use every
// strategy and every kind of choice of that format. A token belongs to the calls that its program
// makes: before changing one of tests/races, copy it to programs/ and point r1.json at the copy.

const assert = require('node:assert/strict');
const path = require('node:path');
const { test } = require('node:test');

const { node, plainOnly, replay } = require('../schedule/exploring');
const { rondo, run, testProgram } = require('../support/rondo');

const isNode20 = run(node, ['--version']).stdout.startsWith('v20.');
const onNode20 = { skip: plainOnly.skip || (!isNode20 && 'another Node makes other calls') };

for (const [program, runs] of Object.entries(require('./r1.json'))) {
  const [name, ...args] = program.split(' ');
  const isScript = name.endsWith('.js');
  const command = isScript ? [node, name] : [testProgram('schedule', name), ...args];
  test(`the r1 tokens of ${program} give their runs`, isScript ? onNode20 : {}, () => {
    for (const [token, status, stdout] of runs) {
      const replayed = replay(token, command, { cwd: __dirname });
      assert.deepEqual([token, replayed.status, replayed.stdout], [token, status, stdout]);
      assert.doesNotMatch(replayed.stderr, /diverged/, token);
    }
  });
}

for (const [name, shown] of Object.entries({
  'child.json': [/timer +child\.js:12/, /pipe:data +child\.js:10/, /process:exit +child\.js:11/, /│ ab\n/],
  'connection.json': [/connection\.js:6/, /│ abcdefgh\n/, /│ timer\n/],
  'worker.json': [/timer +worker\.js:7/, /│ message\n/],
})) {
  test(`the saved trace ${name} opens`, () => {
    const { status, stdout, stderr } = rondo(['trace', '--from', path.join(__dirname, 'traces', name)]);
    assert.deepEqual([status, stderr], [0, '']);
    for (const pattern of shown) assert.match(stdout, pattern);
  });
}
