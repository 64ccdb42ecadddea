'use strict';
// A program that works on libuv without new threads or processes does so on rondo.

const assert = require('node:assert/strict');
const test = require('node:test');

const { rondoPath, tempDir, testProgram } = require('../support/rondo');
const { loops, options, outputOf } = require('./loops');

const filter = (rule) => [testProgram('safe', 'filter_program'), rule];

// Starts the pool with one kind of work, and does all kinds at once when no thread can be started.
async function workAtTheThreadLimit(first) {
  const { promisify } = require('node:util');
  const kinds = {
    files: () => require('node:fs').promises.readdir('/'),
    hashes: () => promisify(require('node:crypto').scrypt)('password', 'salt', 16, { N: 16 }),
    lookups: () => require('node:dns').promises.lookup('localhost'),
  };
  await kinds[first]();
  require('node:child_process').execFileSync('prlimit', ['--pid', `${process.pid}`, '--nproc=1']);
  if (process.getuid() === 0) process.setuid(65534); // Root is exempt from the limit.
  const jobs = Object.values(kinds).flatMap((kind) => Array.from({ length: 8 }, kind));
  console.log(`${(await Promise.all(jobs)).length} done`);
}

// Keeps several kinds of work busy under a low limit, and prints how many threads that added.
async function workNearTheThreadLimit() {
  const fs = require('node:fs');
  const hash = require('node:util').promisify(require('node:crypto').pbkdf2);
  const threads = () => fs.readdirSync('/proc/self/task').length;
  await fs.promises.readdir('/');
  const before = threads();
  require('node:child_process').execFileSync('prlimit', ['--pid', `${process.pid}`, '--nproc=1000']);
  const hashes = Array.from({ length: 4 }, () => hash('password', 'salt', 20_000, 16, 'sha256'));
  await Promise.all([...hashes, ...Array.from({ length: 8 }, () => fs.promises.readdir('/'))]);
  console.log(threads() - before);
}

// Does enough for rondo to want inline files and its ring. A child that ended meanwhile shows in
// the page faults of the process's children, and an inline read in the bytes that this thread read.
async function useFilesAndSockets() {
  const fs = require('node:fs');
  const net = require('node:net');
  const { once } = require('node:events');
  const childFaults = () => fs.readFileSync('/proc/self/stat', 'utf8').split(') ')[1].split(' ')[8];
  const bytesRead = () => Number(/rchar: (\d+)/.exec(fs.readFileSync('/proc/thread-self/io'))[1]);
  const before = { faults: childFaults(), bytes: bytesRead() };

  const size = 100_000;
  fs.writeFileSync('file', Buffer.alloc(size));
  const file = await fs.promises.open('file');
  for (let i = 0; i < 20; i++) await file.read(Buffer.alloc(size), 0, size, 0);
  await file.close();
  const inline = bytesRead() - before.bytes >= size;

  const server = net.createServer((peer) => peer.pipe(peer)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const client = net.connect(server.address().port, '127.0.0.1').setNoDelay();
  for (let i = 0; i < 30; i++) await once(client, client.write('x') && 'data');
  client.end();
  server.close();
  console.log(JSON.stringify({ forked: childFaults() !== before.faults, inline }));
}

// Reads run inline on tmpfs, also in a container.
const observed = (prefix) =>
  JSON.parse(outputOf(prefix, useFilesAndSockets, [], tempDir('/dev/shm')));

for (const { name, prefix } of loops) {
  test(`once the pool runs, all work goes on at the thread limit, on ${name}`, options, () => {
    for (const first of ['files', 'hashes', 'lookups'])
      assert.equal(outputOf(prefix, workAtTheThreadLimit, [first]), '24 done');
  });

  test(`under a low limit the pool leaves the program its threads, on ${name}`, options, () => {
    assert.equal(outputOf(prefix, workNearTheThreadLimit), '0');
  });

  test(`a program lives under a filter that allows only libuv's calls, on ${name}`, options, () => {
    const runChild = () => require('node:child_process').exec('echo ran', (_, out) => console.log(out));
    const later = [...prefix, ...filter('libuv')];
    for (const filtered of [later, [...filter('libuv'), rondoPath, 'run', '--']]) {
      assert.equal(observed(filtered).inline, false);
      assert.equal(outputOf(filtered, runChild), 'ran');
    }
  });

  test(`a program lives under a later filter that kills for a fork, on ${name}`, options, () => {
    assert.equal(observed([...prefix, ...filter('no-fork')]).forked, false);
  });
}

test("under a container's filter, the program is not forked and reads inline", options, () => {
  const prefix = [...filter('container'), rondoPath, 'run', '--'];
  assert.deepEqual(observed(prefix), { forked: false, inline: true });
});
