'use strict';
// rondo run --leaks under each runner.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { stripVTControlCharacters } = require('node:util');

const { node, project, projectWithRunners, runners } = require('./project');

const HEAD = `
  const { spawn } = require('node:child_process');
  const { once } = require('node:events');
  const fs = require('node:fs');
  const net = require('node:net');
  const { Worker } = require('node:worker_threads');
  const listen = (server) => once(server.listen(0, '127.0.0.1'), 'listening');
  const sleep = (time) => new Promise((resolve) => setTimeout(resolve, time));`;

const LEAKY = `${HEAD}
  setInterval(() => {}, 700); // , outside its tests,: interval of 700 ms
  describe('leaves', () => {
    it('a timer', () => void setTimeout(() => {}, 60000)); //  > leaves > a timer: timer of 60000 ms
    it('a loop', () => {
      (async () => {
        for (;;) await new Promise((resolve) => setTimeout(resolve, 2)); //  > leaves > a loop: timer of 2 ms
      })();
    });
    it('a late start', () => {
      fs.promises.stat('.').then(() => sleep(3)).then(() => setInterval(() => {}, 900)); //  > leaves > a late start: interval of 900 ms
    });
    it('nothing', () => sleep(20));
    it('sockets', async () => {
      const server = net.createServer();
      await once(server.listen(0, 'localhost'), 'listening'); //  > leaves > sockets: server
      await once(net.connect(server.address().port, server.address().address), 'connect'); //  > leaves > sockets: TCP socket
    });
    it('a watcher', () => void fs.watch('.')); //  > leaves > a watcher: file watcher
    it('a worker', () => void new Worker('setInterval(() => {}, 1000)', { eval: true })); //  > leaves > a worker: worker
    it('a child', () => void spawn('sh', ['-c', 'sleep 600; :'], { stdio: ['pipe', 'inherit', 'inherit'] })); //  > leaves > a child: child process
    it('a poll', () => (function poll() { setImmediate(poll); })()); //  > leaves > a poll: immediate
  });`;

const TIDY = `${HEAD}
  describe('tidies up', () => {
    const server = require('node:http').createServer((request, response) => response.end());
    let interval;
    beforeAll(() => listen(server));
    afterAll(() => {
      clearInterval(interval);
      server.close();
      server.closeAllConnections();
    });
    it('in a later hook', () => void (interval = setInterval(() => {}, 1000)));
    it('without waiting', () => void spawn('sleep', ['600']).kill());
    it('by unref', () => void setInterval(() => {}, 1000).unref());
    it('a worker that ends', async () => void (await once(new Worker('', { eval: true }), 'exit')));
    it('a connection that is kept alive', async () => {
      console.log('status', (await fetch('http://127.0.0.1:' + server.address().port)).status);
      process.stderr.write('');
    });
  });`;

// Each comment above says what its line leaks.
function expectedLeaks() {
  const marks = LEAKY.split('\n').map((text, line) => [line, ...(/\/\/ (.*): (.*)$/.exec(text) ?? []).slice(1)]);
  return marks.filter(([, who]) => who).map(([line, who, what]) => `leaky.test.js${who} ${what}, made at leaky.test.js:${line}`);
}

function leaksIn(stderr) {
  const reports = [...stderr.matchAll(/^rondo: (.*) left behind\n((?: {2}.*\n)+)/gm)];
  return reports.flatMap(([, who, lines]) => lines.trim().split(/\n +/).map((line) => `${who} ${line}`));
}

for (const { name, command, skip } of runners) {
  test(`${name}: each leak is named with its test and line, nothing else is, and the run ends`, { skip }, () => {
    const suite = projectWithRunners({ 'leaky.test.js': LEAKY, 'tidy.test.js': TIDY });
    const { status, stdout, stderr } = suite.rondo(['run', '--leaks', '--', ...command]);
    assert.deepEqual(leaksIn(stderr).sort(), expectedLeaks().sort(), stdout + stderr);
    assert.match(stripVTControlCharacters(stdout + stderr), /\b14 pass|pass 1[46]\b/, "the runner's own report stays");
    assert.equal(status, 1);
  });
}

test('a clean suite keeps its exit status', { skip: runners[0].skip }, () => {
  const suite = projectWithRunners({ 'tidy.test.js': TIDY });
  const { status, stderr } = suite.rondo(['run', '--leaks', '--', ...runners[0].command]);
  assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
});

test('with --json, each test is one line of JSON', { skip: runners[0].skip }, () => {
  const suite = projectWithRunners({ 'one.test.js': "it('ticks', () => void setInterval(() => {}, 50));" });
  const { time, pid, ...rest } = JSON.parse(suite.rondo(['run', '--leaks', '--json', '--', ...runners[0].command]).stderr);
  assert(Date.parse(time) > 0 && pid > 0);
  const left = [{ what: 'interval of 50 ms', at: 'one.test.js:1' }];
  assert.deepEqual(rest, { rondo: 'leaks', program: 'node', file: 'one.test.js', test: 'ticks', left });
});

test('without a known runner, --leaks says that it did nothing', () => {
  const { status, stderr } = project({}).rondo(['run', '--leaks', '--', node, '-e', 'process.exitCode = 3']);
  assert.equal(status, 3);
  assert.match(stderr, /^rondo: --leaks did nothing, since the command ran no tests with Vitest, Jest/);
});
