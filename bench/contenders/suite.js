'use strict';
// Times the tests of examples/booking under a runner. The words before the workload's own are put
// in front of the runner, as in: node suite.js rondo explore -- vitest 1 1 0 DIRECTORY

const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const path = require('node:path');
const { stripVTControlCharacters } = require('node:util');

const RACY_TESTS = 3;

/** @type {Record<string, string[]>} */
const COMMANDS = {
  vitest: ['npx', 'vitest', 'run'],
  jest: ['npx', 'jest'],
  'node-test': ['npm', 'run', 'test:node'],
};

const words = process.argv.slice(2);
const [runner] = words.splice(-5);
const [program, ...args] = [...words, ...COMMANDS[runner]];

const start = process.hrtime.bigint();
const { error, stdout, stderr } = spawnSync(program, args, {
  cwd: path.join(__dirname, '../../examples/booking'),
  env: { ...process.env, npm_config_update_notifier: 'false' },
  encoding: 'utf8',
});
const elapsed = Number(process.hrtime.bigint() - start);
if (error) throw error;

// By itself the suite may pass or fail, since it has races.
if (words.length === 0) assert.match(stripVTControlCharacters(stdout + stderr), /\b1[1-4] pass|pass 1[1-4]\b/);
else assert.equal(stdout.match(/^ {2}It fails /gm)?.length, RACY_TESTS, stdout + stderr);
console.log(JSON.stringify({ operations: 1, elapsed }));
