'use strict';
// What the tests of the packages share: a project outside the checkout, and the jobs it does.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const zlib = require('node:zlib');

const { run, sanitizer, sourceDir, tempDir } = require('../support/rondo');

const plainOnly = { skip: !!sanitizer && 'packages are made from the plain build' };

// Gives the command's stdout.
function succeed(command, args, options) {
  const { status, stdout, stderr } = run(command, args, { timeout: 600_000, ...options });
  assert.equal(status, 0, `${command} ${args.join(' ')}\n${stdout}${stderr}`);
  return stdout;
}

function makeProject() {
  const project = path.join(tempDir(), 'my project');
  fs.cpSync(path.join(__dirname, 'consumer'), project, { recursive: true });
  return project;
}

// The working tree, without what is built or installed in it.
function copySources() {
  const copy = path.join(tempDir(), 'rondo');
  const made = /^(\.git|build(-.*)?|dist|node_modules)$/;
  const filter = (file) => !made.test(path.relative(sourceDir, file));
  fs.cpSync(sourceDir, copy, { recursive: true, filter });
  return copy;
}

// Gives the URL of a new repository, whose branch main holds the working tree.
function commitSources() {
  const cwd = copySources();
  const env = { GIT_CONFIG_GLOBAL: '/dev/null' };
  const author = ['-c', 'user.name=rondo', '-c', 'user.email=rondo@localhost'];
  for (const args of [['init', '-b', 'main'], ['add', '.'], [...author, 'commit', '-m', 'Test']]) {
    succeed('git', args, { cwd, env });
  }
  return `file://${cwd}`;
}

// The command, with nothing but the files under `prefix`, runs and traces a Node server, and
// gives Node virtual time.
function assertRunsNode(rondo, prefix, cwd = makeProject()) {
  const options = { cwd, env: { TMPDIR: path.dirname(cwd) } };
  const app = ['--', process.execPath, 'app.js'];
  const [answer, layer] = succeed(rondo, ['run', ...app], options).split('\n');
  assert.equal(answer, 'hello');
  assert.ok(layer.startsWith(`${prefix}/`), layer);

  succeed(rondo, ['trace', '-o', 'trace.json', '-o', 'trace.html', ...app], options);
  assert.match(succeed(rondo, ['trace', '--from', 'trace.json'], options), /poll .*app\.js:\d+/);
  const [, packed] = /<html.*id="trace">([\w+/=]+)</s.exec(fs.readFileSync(path.join(cwd, 'trace.html'), 'utf8'));
  assert.match(`${zlib.inflateSync(Buffer.from(packed, 'base64'))}`, /function answer/);

  // Date.now follows virtual time only if the clock's library was found.
  const anHour = 'const start = Date.now(); setTimeout(() => console.log(Date.now() - start > 3e6), 36e5)';
  assert.equal(succeed(rondo, ['run', '--virtual-time', '--', process.execPath, '-e', anHour], options), 'true\n');
}

function assertRunsApp(program, env) {
  assert.equal(succeed(program, [], { env }), 'tick\nwork\ndone 0\n');
}

// Builds and runs the project's two programs, and gives its build directory.
function assertBuildsWithCMake(definition) {
  const project = makeProject();
  const build = path.join(project, 'build');
  succeed('cmake', ['-S', project, '-B', build, '-G', 'Ninja', definition]);
  succeed('cmake', ['--build', build]);
  for (const name of ['shared', 'static']) assertRunsApp(path.join(build, name));
  return build;
}

// Installs an npm package in a new project, and uses it there. npx may fetch nothing.
function assertWorksFromNpm(spec, flags) {
  const cwd = makeProject();
  succeed('npm', ['install', '--save-dev', '--no-audit', '--no-fund', ...flags, spec], { cwd });
  assertRunsNode(`${cwd}/node_modules/.bin/rondo`, `${cwd}/node_modules/rondo`, cwd);

  const npx = (...args) => run('npx', ['--no', '--offline', '--', 'rondo', ...args], { cwd });
  const { status, stdout } = npx('explore', '--runs', '4', '--json', '--', 'npm', 'test');
  const orders = JSON.parse(stdout).outcomes.map((outcome) => outcome.stdout.match(/^\w+$/gm).join());
  assert.deepEqual([status, orders.sort()], [1, ['immediate,timeout', 'timeout,immediate']]);
}

module.exports = {
  assertBuildsWithCMake,
  assertRunsApp,
  assertRunsNode,
  assertWorksFromNpm,
  commitSources,
  copySources,
  makeProject,
  plainOnly,
  succeed,
};
