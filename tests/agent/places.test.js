'use strict';
// Every tool names lines of the user's own source.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { test } = require('node:test');
const { rondo, sanitizer, tempDir } = require('../support/rondo');
const { start } = require('../guards/running');
const { compiled, forms, write } = require('./compiled');

const node = process.env.RONDO_TEST_NODE ?? process.execPath;
const plainOnly = { skip: Boolean(sanitizer) };

async function listOf(t, args) {
  const running = start(t, ['run', '--why-alive', '--', node, ...args]);
  await running.until('stdout', /ready/);
  await running.end('SIGTERM');
  return running.stderr;
}

const waits = `setInterval(() => {}, 1234); // mark\nsetTimeout(() => console.log('ready'), 1);`;

for (const form of forms)
  test(`a place is mapped for ${form}`, { skip: Boolean(sanitizer) && form !== forms[0] }, async (t) => {
    const { args, marks } = compiled(form, waits);
    assert.match(await listOf(t, args), new RegExp(`interval of 1234 ms, made at /.*/${marks[0]}`));
  });

test('a damaged map leaves the compiled line', plainOnly, async (t) => {
  const { args } = compiled('tsc with map files', waits);
  fs.writeFileSync(`${args[0]}.map`, '{"version": 3, "mapp');
  assert.match(await listOf(t, args), /interval of 1234 ms, made at \S+\/dist\/my app\.js:\d/);
});

test('a trace shows the mapped line', plainOnly, () => {
  const { args, marks } = compiled(forms[0], `setTimeout(function later() {}, 1); // mark`);
  const { stdout, stderr } = rondo(['trace', '--', node, ...args]);
  assert.match(stdout + stderr, new RegExp(`later .*${marks[0].replace('src/', '')}`));
});

// One connection, opened by the first caller. A command waits for its turn, as in pg.
const CLIENT = `
  const net = require('net');
  exports.connect = async (port) => {
    await null;
    const socket = await new Promise((resolve) => process.nextTick(() => resolve(net.connect(port, '127.0.0.1'))));
    const queue = [];
    socket.on('data', () => {
      queue.shift()();
      if (queue.length) socket.write('x');
    });
    return { socket, ask: () => new Promise((resolve) => queue.push(resolve) === 1 && socket.write('x')) };
  };`;

function withClient(source) {
  const dir = tempDir();
  write(`${dir}/node_modules/@db/client/index.js`, CLIENT);
  const head = `const { connect } = require('@db/client'); let peer; const server = require('net').createServer((s) => (peer = s).pipe(s));`;
  return write(`${dir}/app.js`, `${head} server.listen(0, '127.0.0.1', async () => {${source}});`);
}

test("a package's connection belongs to the line that asked for it", plainOnly, async (t) => {
  const app = withClient(`
    const client = await connect(server.address().port);
    await client.ask();
    console.log('ready');`);
  assert.match(await listOf(t, [app]), /tcp connection with \S+, made at \S+app\.js:2 \(via @db\/client\)/);
});

for (const [when, fail] of [['comes late', 'process.exitCode = 1'], ['never comes', 'process.exit(1)']])
  test(`a reason names the line whose command waited in a package's queue, and whose answer ${when}`, plainOnly, () => {
    const app = withClient(`
      const client = await connect(server.address().port);
      await client.ask();
      let asked = 0, answered = false;
      peer.on('data', () => ++asked === 2 && setTimeout(() => answered || (${fail}), 2));
      client.ask();
      await client.ask();
      answered = true;
      setTimeout(() => process.exit(), 5);`);
    const { stdout, stderr } = rondo(['explore', '--by', 'exit', '--runs', '6', '--', node, app]);
    assert.match(stdout + stderr, /connection at \S*app\.js:7 \(via @db\/client\)/);
    assert.doesNotMatch(stdout + stderr, /node_modules|app\.js:2/);
  });
