'use strict';
// What a trace says of the requests that a server answers, and of what an await waited for.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { before, describe, test } = require('node:test');

const { rondo } = require('../support/rondo');
const { traceScript } = require('./traces');

const requestsOf = ({ events }) =>
  events.filter(({ ph }) => ph === 'b').map(({ id, name, args }) => ({ id, name, ...args }));

describe('ten requests in flight', () => {
  let traced, requests;
  const order = (number) => requests.find((request) => request.path === `/orders/${number}`);
  before(() => {
    traced = traceScript(fs.readFileSync(path.join(__dirname, 'service_program.js'), 'utf8'));
    requests = requestsOf(traced);
  });

  test('each has its method, its status and its path, without the query string', () => {
    assert.deepEqual(
      requests.map(({ name, method, status }) => `${name} ${method} ${status}`).sort(),
      Array.from({ length: 10 }, (_, i) => `GET /orders/${i} GET ${i === 5 ? 404 : 200}`),
    );
    assert.doesNotMatch(JSON.stringify(traced.events), /secret/);
    const ends = traced.events.filter(({ ph }) => ph === 'e').map(({ id }) => id);
    assert.deepEqual(ends.sort(), requests.map(({ id }) => id).sort());
  });

  test('each has its own callbacks, up to its answer', () => {
    for (let number = 0; number < 10; number++) {
      const own = traced.callbacks.filter(({ request }) => request === order(number).id);
      const names = own.map(({ name }) => name).filter((name) => name !== '(anonymous)');
      assert.deepEqual(names, ['handle', 'handle', ...(number === 7 ? ['handle'] : []), 'onRead', 'answer']);
      assert.equal(own.map(({ output }) => output).join(''), `answered ${number}\n`);
      assert.equal(own[0].id, order(number).callback);
    }
  });

  test('its time is divided into running and waiting for I/O, for timers and for the loop', () => {
    for (const { duration, running, io, timers, loop } of requests) {
      assert(Math.abs(running + io + timers + loop - duration) < 0.01);
      assert(running >= 5000 && timers <= 20_000);
    }
    assert(requests.some(({ timers }) => timers > 0));
    assert(order(3).running >= 150_000);
    assert(order(7).io + order(7).loop >= 400_000 && order(7).io > 0);
    for (const other of requests.filter((request) => request !== order(3)))
      assert(other.loop >= 150_000, `${other.name} waited behind the one that blocked`);
  });

  test('an await of a query has its whole time and its socket, and `waited` is the time in the queue', () => {
    const [resumed, ...others] = traced.callbacks.filter(({ peer, request }) => peer && request);
    assert.deepEqual([resumed.kind, resumed.waitedFor, resumed.request, others], ['await', 'tcp', order(7).id, []]);
    assert.match(resumed.peer, /^127\.0\.0\.1:\d+$/);
    assert(resumed.awaited - resumed.waited >= 350_000);
    assert.equal(traced.byId.get(resumed.settledBy).kind, 'tcp');
  });

  test("the terminal's summary names the slowest", () => {
    const { stdout } = rondo(['trace', '--from', traced.file]);
    const slowest = requests.reduce((one, other) => (other.duration > one.duration ? other : one));
    assert.match(stdout, new RegExp(`\nrequests +10, of which the slowest:\n +[\\d.]+ m?s +#\\d+ ${slowest.name} .* for the loop\n`));
    assert.match(stdout, / #\d+ handle +app\.js:\d+ +for GET \/orders\/3\n/);
    assert.match(stdout, / handle +await .* awaited [\d.]+ m?s: tcp 127\.0\.0\.1:\d+\n/);
  });
});

test('requests that share a connection stay apart, and one whose client leaves has no status', () => {
  const traced = traceScript(`const server = require('http').createServer((request, response) => {
      if (request.url === '/left') return client.destroy(), void response.on('close', () => server.close());
      request.resume().on('end', function ended() {
        setImmediate(function answer() { console.log(request.url); response.end(); });
      });
    });
    const head = (method, url, size) => method + ' ' + url + ' HTTP/1.1\\r\\nHost: a\\r\\nContent-Length: ' + size + '\\r\\n\\r\\n';
    const writes = [head('POST', '/b', 2) + 'x', head('GET', '/left', 0)];
    let client;
    server.listen(0, '127.0.0.1', () => {
      client = require('net').connect(server.address().port, '127.0.0.1');
      client.write(head('GET', '/a', 0));
      client.on('data', () => {
        client.write(writes.shift());
        if (writes.length) setTimeout(() => client.write('y'), 5);
      });
    });`);
  const requests = requestsOf(traced);
  assert.deepEqual(requests.map(({ name, status }) => [name, status]), [['GET /a', 200], ['POST /b', 200], ['GET /left', undefined]]);
  const answers = traced.callbacks.filter(({ name }) => name === 'answer');
  assert.deepEqual(answers.map(({ request, output }) => [request, output]), [[1, '/a\n'], [2, '/b\n']]);
  assert.equal(traced.events.filter(({ ph }) => ph === 'e').length, 3);
});

test('an await tells what it waited for through other awaits, and of nothing if it was settled at once', () => {
  const { callbacks } = traceScript(`const { setTimeout: sleep } = require('timers/promises');
    async function inner() { await sleep(5); }
    (async function outer() {
      await inner();
      await require('fs').promises.stat('.');
      await null;
    })();`);
  assert.deepEqual(
    callbacks.filter(({ kind }) => kind === 'await').map(({ at, waitedFor, awaited }) => [at, waitedFor, awaited > 0]),
    [['app.js:2', 'timer', true], ['app.js:4', 'timer', true], ['app.js:5', 'file', true], ['app.js:6', undefined, true]],
  );
});
