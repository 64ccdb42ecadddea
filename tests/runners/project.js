'use strict';
// A user's project on disk, which a test explores and replays. RONDO_TEST_NODE names its Node.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');

const { rondo, rondoPath, run, sanitizer, sourceDir, tempDir } = require('../support/rondo');

const node = process.env.RONDO_TEST_NODE ?? process.execPath;
const PATH = [path.dirname(rondoPath), path.dirname(node), process.env.PATH].join(':');

// Vitest, Jest and Mocha come with the example. RONDO_TEST_PACKAGES names a folder with other versions.
const packages = process.env.RONDO_TEST_PACKAGES ?? path.join(sourceDir, 'examples/booking/node_modules');

const runner = (name, [program, ...args]) => ({
  name,
  command: [program === 'node' ? node : `node_modules/.bin/${program}`, ...args],
  skip: Boolean(sanitizer) || (program !== 'node' && !fs.existsSync(path.join(packages, program)) && 'not installed'),
});

const runners = [
  runner('node --test', ['node', '--require', './globals.js', '--test']),
  runner('Mocha', ['mocha', '--require', './globals.js', '*.test.js']),
  runner('Jest', ['jest']),
  runner('Vitest', ['vitest', 'run', '--globals']),
];

// So that one file of tests serves every runner.
const GLOBALS = `
  const given = /mocha/.test(process.argv[1]) ? globalThis : require('node:test');
  for (const name of ['describe', 'it', 'beforeEach', 'afterEach']) globalThis[name] = given[name];
  globalThis.beforeAll = (hook) => given.before(hook);
  globalThis.afterAll = (hook) => given.after(hook);`;

// The parts of explore's report that are about one outcome each.
function outcomesIn(report) {
  return report.split(/^(?=Outcome \d)/m).slice(1).map((text) => ({
    text,
    causes: /^ {2}It comes when\n((?: {4}.*\n)+)/m.exec(text)?.[1] ?? '',
    replay: /^ {2}Replay: (.*)/m.exec(text)?.[1],
  }));
}

// `files` maps names to texts. A text's first line may be empty, and then does not count.
function project(files) {
  const cwd = tempDir();
  // npm is to ask no registry for its newest release, and to keep its logs here.
  const env = { PATH, npm_config_update_notifier: 'false', npm_config_cache: path.join(cwd, '.npm') };
  const write = (name, text) => fs.writeFileSync(path.join(cwd, name), text.replace(/^\n/, ''));
  for (const [name, text] of Object.entries(files)) write(name, text);
  const options = { cwd, env, timeout: 100_000 };
  return {
    cwd,
    write,
    rondo: (args) => rondo(args, options),
    shell: (line) => run('sh', ['-c', line], options),
    explore(flags, command) {
      const ran = rondo(['explore', '--by', 'exit', '--timeout', '60s', ...flags, '--', ...command], options);
      return { ...ran, outcomes: outcomesIn(ran.stdout) };
    },
  };
}

function projectWithRunners(files) {
  const made = project({ 'package.json': '{"jest": {"transform": {}}}', 'globals.js': GLOBALS, ...files });
  fs.symlinkSync(packages, path.join(made.cwd, 'node_modules'));
  return made;
}

// Gives the failing outcome.
function assertOneAlarm({ status, stdout, stderr, outcomes }) {
  assert.deepEqual({ status, outcomes: outcomes.length }, { status: 1, outcomes: 2 }, stdout + stderr);
  assert.match(outcomes[0].text, /^Outcome 1, the usual one: exit 0/);
  return outcomes[1];
}

function assertNoAlarm({ status, stdout, stderr, outcomes }) {
  assert.deepEqual({ status, outcomes: outcomes.length }, { status: 0, outcomes: 1 }, stdout + stderr);
}

// Runs the line that the report gives, as a user would paste it.
function assertReplays(project, outcome, failure) {
  const { status, stdout, stderr } = project.shell(outcome.replay);
  assert.equal(status, 1, stdout + stderr);
  assert.match(stdout + stderr, failure);
  assert.doesNotMatch(stderr, /^rondo:/m);
}

module.exports = { PATH, assertNoAlarm, assertOneAlarm, assertReplays, node, project, projectWithRunners, runners };
