'use strict';
// Runs the rondo that was built, for tests/**/*.test.js.

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const sourceDir = path.resolve(__dirname, '../..');
const buildDir = path.resolve(process.env.RONDO_BUILD_DIR ?? path.join(sourceDir, 'build'));
const rondoPath = process.env.RONDO ?? path.join(buildDir, 'rondo');

// 'address', 'thread' or ''.
const sanitizer = process.env.RONDO_SANITIZE ?? '';

// Runs a command to its end and gives { status, signal, stdout, stderr }. `options` are those of
// spawnSync, but `env` adds to the environment.
function run(command, args = [], options = {}) {
  // A Node that inherits NODE_TEST_CONTEXT would report its own tests to our runner.
  const env = { ...process.env, NODE_TEST_CONTEXT: undefined, ...options.env };
  const result = spawnSync(command, args, { encoding: 'utf8', timeout: 60_000, ...options, env });
  if (result.error) throw result.error;
  const { status, signal, stdout, stderr } = result;
  return { status, signal, stdout, stderr };
}

function rondo(args, options) {
  return run(rondoPath, args, options);
}

// `rondo run [--backend BACKEND] -- node ARGS...`
function nodeOnRondo(args, { backend, ...options } = {}) {
  const flags = backend ? ['--backend', backend] : [];
  return rondo(['run', ...flags, '--', process.execPath, ...args], options);
}

// The program that tests/<directory>/<name>.c was built into.
function testProgram(directory, name) {
  return path.join(buildDir, 'tests', directory, name);
}

const tempDirs = [];
process.once('exit', () => tempDirs.forEach((each) => fs.rmSync(each, { recursive: true, force: true })));

// A new directory, which is removed at exit.
function tempDir(parent = os.tmpdir()) {
  const directory = fs.realpathSync(fs.mkdtempSync(path.join(parent, 'rondo-test-')));
  tempDirs.push(directory);
  return directory;
}

// The back ends that this machine allows, as --backend names them.
const backends = ['uring', 'epoll'].filter(
  (backend) => rondo(['run', '--backend', backend, '--', 'true']).status === 0,
);
if (!backends.includes('epoll')) throw new Error(`${rondoPath} cannot run a command`);

module.exports = {
  backends,
  buildDir,
  nodeOnRondo,
  rondo,
  rondoPath,
  run,
  sanitizer,
  sourceDir,
  tempDir,
  testProgram,
};
