'use strict';
// Explore reaches through `node --test` into the processes and workers of a suite.

const assert = require('node:assert/strict');
const { test } = require('node:test');

const { sanitizer } = require('../support/rondo');
const { assertNoAlarm, assertOneAlarm, assertReplays, node, project } = require('./project');

// A sanitizer's runtime makes each process slow to start.
const plainOnly = { skip: Boolean(sanitizer) };

// It gives 'size time' or 'time size' to whoever started it.
const RACE = `
  const fs = require('node:fs');
  const { parentPort } = require('node:worker_threads');
  const seen = [];
  const see = (what) => seen.push(what) === 2 && answer(seen.join(' '));
  fs.stat(__filename, () => see('size'));
  fs.access(__filename, () => see('time'));
  const answer = (text) => (parentPort ? parentPort.postMessage(text) : process.send(text));`;

const testOf = (start) => `
  require('node:test')('the answers come in order', async () => {
    const [text] = await require('node:events').once(${start}, 'message');
    require('node:assert').equal(text, 'size time');
  });`;

function assertFindsRace(start, command) {
  const suite = project({ 'race.js': RACE, 'order.test.js': testOf(start) });
  const alarm = assertOneAlarm(suite.explore(['--runs', '2'], command));
  assert.match(alarm.causes, /^ +the .*stat.* at race\.js:5 \w+ after the .*access check.* at race\.js:6\n$/);
  assertReplays(suite, alarm, /time size/);
}

test('a race in a child of a test is found, explained and replayed', plainOnly, () => {
  assertFindsRace("require('node:child_process').fork('race.js')", [node, 'order.test.js']);
});

test('a race in a worker of a test is found, explained and replayed', plainOnly, () => {
  assertFindsRace("new (require('node:worker_threads').Worker)('./race.js')", [node, '--test']);
});

const HEAD = `
  const assert = require('node:assert/strict');
  const { once } = require('node:events');
  const test = (name, body, timeout = 5000) => require('node:test')(name, { timeout }, body);`;

const TIMERS = `${HEAD}
  test('an hour passes', async () => {
    const [date, now] = [Date.now(), performance.now()];
    await require('node:timers/promises').setTimeout(3600000);
    for (const passed of [Date.now() - date, performance.now() - now])
      assert(passed >= 3599999 && passed < 3600100, String(passed));
  }, 3700000);
  test('a request is answered', async () => {
    const http = require('node:http');
    const server = http.createServer((request, response) => request.pipe(response));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const to = { host: '127.0.0.1', port: server.address().port, method: 'PUT', agent: false };
    const [response] = await once(http.request(to).end('¡hola!'), 'response');
    assert.equal(await require('node:stream/consumers').text(response), '¡hola!');
    server.close();
  });`;

const CHILDREN = `${HEAD}
  const { exec, spawn, spawnSync } = require('node:child_process');
  test('a shell prints', async () => {
    assert.equal((await require('node:util').promisify(exec)('echo a | tr a b')).stdout, 'b\\n');
  });
  test('a child is killed', async () => {
    const child = spawn('sleep', ['600']);
    child.kill();
    assert.deepEqual(await once(child, 'exit'), [null, 'SIGTERM']);
  });
  test('a child runs out of time', () => {
    assert.equal(spawnSync('sleep', ['600'], { timeout: 100 }).signal, 'SIGTERM');
  });
  test('a worker answers', async () => {
    const { Worker } = require('node:worker_threads');
    const echo = "const port = require('worker_threads').parentPort; port.on('message', (it) => port.postMessage(it))";
    const worker = new Worker(echo, { eval: true });
    worker.postMessage(1);
    assert.deepEqual(await once(worker, 'message'), [1]);
    await worker.terminate();
  });`;

test('a sound suite raises no alarm, and its timeouts do not fire', () => {
  const suite = project({ 'timers.test.js': TIMERS, ...(!sanitizer && { 'children.test.js': CHILDREN }) });
  const explored = suite.explore(['--runs', sanitizer ? '2' : '4'], [node, '--test']);
  assertNoAlarm(explored);
  assert.match(explored.stdout, sanitizer ? /^2 runs/ : /^4 runs/);
});
