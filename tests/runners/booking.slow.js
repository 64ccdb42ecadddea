'use strict';
// Explore as a merge gate for examples/booking, on real Postgres and Redis: `make test-booking`.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { after, before, test } = require('node:test');

const { startServers } = require('../../examples/booking/servers');
const { run, sourceDir } = require('../support/rondo');
const { PATH } = require('./project');

const RUNS = 10;
const REPLAYS = Number(process.env.RONDO_TEST_REPLAYS ?? 20);

const cwd = path.join(sourceDir, 'examples/booking');

// Each racy test, with its assertion and the source whose lines are marked "// race".
const RACES = [
  ['racy booking > gives a seat to one of two guests who ask at once', 'test/book.test.ts:23', 'src/book.ts'],
  ['racy cancelling > keeps a record of the seat', 'test/cancel.test.ts:14', 'src/cancel.ts'],
  ['racy overview > shows the visits before the bookings', 'test/overview.test.ts:15', 'src/overview.ts'],
];

const COMMANDS = {
  Vitest: 'npx vitest run',
  Jest: 'npm run test:jest',
  'node --test': 'npm run test:node',
};

let servers;
before(async () => (servers = await startServers()));
after(() => servers.stop());

const shell = (line) =>
  run('sh', ['-c', line], { cwd, timeout: 600_000, env: { ...servers.env, PATH, npm_config_update_notifier: 'false' } });

function markedLines(file) {
  const lines = fs.readFileSync(path.join(cwd, file), 'utf8').split('\n');
  return lines.flatMap((text, index) => (text.endsWith('// race') ? [`${file}:${index + 1}`] : []));
}

function assertReplays({ name, replay }) {
  for (let i = 1; i <= REPLAYS; i++) {
    const { status, stdout, stderr } = shell(replay);
    const about = `replay ${i} of ${replay}\n${stdout}${stderr}`;
    assert.equal(status, 1, about);
    assert(/AssertionError|assert\.strictEqual/.test(stdout + stderr) && (stdout + stderr).includes(name.split(' > ')[1]), about);
    assert.doesNotMatch(stderr, /^rondo:/m, about);
  }
}

for (const [runner, command] of Object.entries(COMMANDS)) {
  test(`${runner}: just the racy tests are named, with their lines, and each replays ${REPLAYS} times`, (t) => {
    const { status, stdout, stderr } = shell(`rondo explore --runs ${RUNS} --json -- ${command}`);
    assert.equal(status, 1, stderr);
    const report = JSON.parse(stdout);
    for (const { name, reason } of report.tests) t.diagnostic(`${name}: ${reason}`);
    assert.equal(report.runner, runner);
    assert.deepEqual(
      report.tests.map((each) => [each.name, each.place, each.status]),
      RACES.map(([name, place]) => [name, place, 'flaky']),
    );
    report.tests.forEach(({ file, name, reason, replay }, i) => {
      const places = reason?.match(/\S+:\d+/g) ?? [];
      assert(markedLines(RACES[i][2]).some((line) => places.includes(line)), `${name}: ${reason}`);
      for (const place of places) assert.match(place, /^(src|test)\/[\w.]+\.ts:/);
      assert(replay.includes(`--test '${file} > ${name}'`), replay);
    });
    report.tests.forEach(assertReplays);
  });
}
