'use strict';
// Node on rondo, where the system allows less than usual.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const test = require('node:test');
const { backends, buildDir, rondoPath, run, sanitizer, tempDir, testProgram } = require('../support/rondo');

const SKIPPED = 77;
// The sanitizers need descriptors, rights and system calls of their own.
const options = { skip: Boolean(sanitizer) };

// A copy that any user can run, wherever the checkout lies.
const directory = tempDir();
fs.chmodSync(directory, 0o755);
for (const name of ['rondo', 'librondo-uv.so']) {
  fs.copyFileSync(path.join(buildDir, name), path.join(directory, name));
}

function inSandbox(t, rule, command) {
  const result = run(testProgram('faults', 'sandbox_program'), [rule, ...command], {
    cwd: directory,
  });
  if (result.status === SKIPPED) t.skip(`this machine cannot set up '${rule}'`);
  return result.status === SKIPPED ? null : result;
}

// The program is one of the functions below.
const onRondo = (program, ...flags) => [
  ...[path.join(directory, 'rondo'), 'run', ...flags, '--'],
  ...[process.execPath, '-e', `(${program})()`],
];

function assertPrints(result, stdout) {
  if (result) assert.deepEqual(result, { status: 0, signal: null, stdout, stderr: '' });
}

// Enough of each for rondo to want its ring, inline files and precise waits.
async function exercise() {
  const net = require('node:net');
  const { once } = require('node:events');
  const { readFile, stat } = require('node:fs/promises');
  const server = net.createServer((peer) => peer.pipe(peer)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const client = net.connect(server.address().port, '127.0.0.1');
  for (let i = 0; i < 30; i++) await once(client.setNoDelay(), client.write('x') && 'data');
  const statMany = async () => {
    for (let i = 0; i < 40; i++) await stat('.');
  };
  await Promise.all([readFile('rondo'), ...Array.from({ length: 64 }, statMany)]);
  require('node:child_process').execFileSync('true');
  client.destroy();
  server.close(() => console.log('done'));
}

test('Node runs under a filter that kills on io_uring and other new calls', options, (t) => {
  assertPrints(inSandbox(t, 'filter', onRondo(exercise)), 'done\n');
});

async function statMany() {
  for (let i = 0; i < 300; i++) await require('node:fs/promises').stat('.');
  console.log('done');
}

for (const backend of backends) {
  test(`under a filter that was added after rondo run, Node does not fork (${backend})`, options, () => {
    const sandbox = [testProgram('faults', 'sandbox_program'), 'no-fork'];
    const [command, ...words] = onRondo(statMany, '--backend', backend);
    words.splice(words.indexOf('--') + 1, 0, ...sandbox);
    assertPrints(run(command, words), 'done\n');
    const [outer, ...nested] = [testProgram('faults', 'sandbox_program'), 'docker', command, 'run', '--'];
    assertPrints(run(outer, [...nested, ...words.slice(words.indexOf('--') + 1)]), 'done\n');
  });
}

test("files run inline under a filter like Docker's if they do without it", options, (t) => {
  const command = [rondoPath, ...onRondo(statMany, '--stats').slice(1)];
  const ranInline = ({ stderr }) => Number(/(\d+) inline/.exec(stderr)[1]) > 0;
  assert.equal(ranInline(inSandbox(t, 'docker', command)), ranInline(inSandbox(t, 'none', command)));
});

test('RONDO_SECCOMP keeps rondo run itself from forking', options, (t) => {
  assertPrints(inSandbox(t, 'no-fork', ['env', 'RONDO_SECCOMP=0', ...onRondo(statMany)]), 'done\n');
});

test('Node runs as a user without rights or locked memory', options, (t) => {
  if (inSandbox(t, 'nobody', ['test', '-x', process.execPath])?.status !== 0) return t.skip();
  assertPrints(inSandbox(t, 'nobody', onRondo(exercise)), 'done\n');
});

test('a ring that is demanded and gets no memory is refused by name', options, (t) => {
  const rondo = path.join(directory, 'rondo');
  const host = path.join(directory, 'host');
  fs.copyFileSync(testProgram('cli', 'shared'), host);
  const direct = inSandbox(t, 'nobody', [rondo, 'run', '--backend', 'uring', '--', host]);
  if (!direct?.stderr.includes('ENOMEM')) return t.skip('rings need no locked memory here');
  assert.match(direct.stderr, /^rondo: .*ulimit -l.*--backend epoll\n$/);

  // The same, if the command gives up its rights after rondo has started it.
  const sandbox = testProgram('faults', 'sandbox_program');
  const late = run(rondo, ['run', '--backend', 'uring', '--', sandbox, 'nobody', host]);
  assert.match(late.stderr, /^rondo: .*ulimit -l.*--backend epoll\n$/);
});

test("the kernel's ban on new code is named as the cause", options, (t) => {
  const command = [path.join(directory, 'rondo'), 'run', testProgram('cli', 'exported_pie')];
  const result = inSandbox(t, 'no-code', command);
  if (result) assert.match(result.stderr, /^rondo: .*may not make code writable \(EACCES\)/);
});

// Takes every descriptor while clients wait, counts the turns, and gives the descriptors back.
async function starve() {
  const fs = require('node:fs');
  const net = require('node:net');
  const { once } = require('node:events');
  const { setTimeout } = require('node:timers/promises');
  const { stdout } = process;
  const server = net.createServer((peer) => peer.end('served')).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const connect = () => net.connect(server.address().port, '127.0.0.1').resume();
  const turnedAway = Array.from({ length: 10 }, () => once(connect(), 'close'));
  await new Promise(process.nextTick);
  const taken = [];
  try {
    for (;;) taken.push(fs.openSync('/dev/null'));
  } catch (error) {
    stdout.write(`${error.code} `);
  }
  await Promise.all(turnedAway);
  const before = performance.eventLoopUtilization();
  await setTimeout(100);
  stdout.write(performance.eventLoopUtilization(before).idle > 0 ? 'rested ' : 'spun ');
  for (const fd of taken) fs.closeSync(fd);
  stdout.write(`${await once(connect(), 'data')}\n`);
  server.close();
}

test("out of descriptors, Node's server turns clients away, rests and recovers", options, (t) => {
  assertPrints(inSandbox(t, 'few-fds', onRondo(starve)), 'EMFILE rested served\n');
});
