'use strict';
// A user's project on disk, which a test explores and replays. RONDO_TEST_NODE names its Node.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');

const { rondo, rondoPath, run, tempDir } = require('../support/rondo');

const node = process.env.RONDO_TEST_NODE ?? process.execPath;
const PATH = [path.dirname(rondoPath), path.dirname(node), process.env.PATH].join(':');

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
    write,
    shell: (line) => run('sh', ['-c', line], options),
    explore(flags, command) {
      const ran = rondo(['explore', '--by', 'exit', '--timeout', '60s', ...flags, '--', ...command], options);
      return { ...ran, outcomes: outcomesIn(ran.stdout) };
    },
  };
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

module.exports = { assertNoAlarm, assertOneAlarm, assertReplays, node, project };
