'use strict';
// Runs a function as a Node program, on stock Node and on each of rondo's back ends.

const assert = require('node:assert/strict');
const { backends, rondoPath, run, sanitizer, tempDir } = require('../support/rondo');

const node = process.env.RONDO_TEST_NODE ?? process.execPath;

// Each is { name, prefix }. Stock Node shows that a test asks only for what libuv gives.
const rondoLoops = backends.map((backend) => ({
  name: `rondo with ${backend}`,
  prefix: [rondoPath, 'run', '--backend', backend, '--'],
}));
const loops = [{ name: 'stock Node', prefix: [] }, ...rondoLoops];

// Calls `program(...args)` in a new process and directory, and gives what it prints. The program
// must require all that it uses.
function outputOf(prefix, program, args = [], cwd = tempDir()) {
  const [command, ...rest] = [...prefix, node, '-e', `(${program})(...${JSON.stringify(args)})`];
  const env = { UV_THREADPOOL_SIZE: undefined };
  const { stdout, ...end } = run(command, rest, { cwd, env, killSignal: 'SIGKILL' });
  assert.deepEqual(end, { status: 0, signal: null, stderr: '' });
  return stdout.trimEnd();
}

// Node starts slowly under a sanitizer, which also has threads and system calls of its own.
const options = { skip: Boolean(sanitizer) };

module.exports = { loops, options, outputOf, rondoLoops };
