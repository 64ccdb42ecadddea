'use strict';
// soak.js SECONDS CONNECTIONS TIMERS: holds connections and timers with churn, in C and under Node
// at the same time. Each has an echo server, which also holds the timers, and a client. Every second
// the client sends 1,000 messages and replaces 50 connections, and the server restarts 5,000 timers
// and replaces as many.

const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const readline = require('node:readline');
const { setTimeout } = require('node:timers/promises');
const { rondoPath, testProgram } = require('../support/rondo');

const SAMPLES = 12;
const MIB = 1 << 20;
const OVERDUE_MILLISECONDS = 30_000;

const kinds = {
  C: { command: (name) => [testProgram('soak', `${name}_program`)], slack: 2 * MIB },
  Node: {
    command: (name) => [
      ...[rondoPath, 'run', '--', process.execPath, '--expose-gc'],
      path.join(__dirname, `${name}.js`),
    ],
    slack: 24 * MIB, // V8's own tables grow in steps.
  },
};

// Node has raised its limit on descriptors as far as it may, and its children inherit that.
function start([command, ...args]) {
  const child = spawn(command, args.map(String), { stdio: ['pipe', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  const lines = readline.createInterface(child.stdout)[Symbol.asyncIterator]();
  child.stdin.on('error', () => {}); // The missing report tells of it.
  return {
    async sample() {
      child.stdin.write('\n');
      const { value } = await lines.next();
      assert.ok(value, `${command} ${args.join(' ')} has ended early`);
      const status = fs.readFileSync(`/proc/${child.pid}/status`, 'utf8');
      const { free = 0, ...report } = JSON.parse(value);
      const memory = 1024 * /RssAnon:\s*(\d+)/.exec(status)[1] - free;
      return { ...report, memory, fds: fs.readdirSync(`/proc/${child.pid}/fd`).length };
    },
    async finish() {
      child.stdin.end();
      assert.deepEqual(await exited, [0, null]);
    },
  };
}

async function runPair(kind, { seconds, connections, timers }, log) {
  const server = start([...kinds[kind].command('server'), timers]);
  const { port } = await server.sample();
  const client = start([...kinds[kind].command('client'), port, connections]);
  while ((await client.sample()).opened < connections) await setTimeout(250);

  const samples = [];
  const began = Date.now();
  const interval = (seconds * 1000) / SAMPLES;
  for (let count = 1; count <= SAMPLES; count++) {
    // A sample has Node collect its garbage, after which it needs time to catch up.
    await setTimeout(Math.max(interval / 2, began + interval * count - Date.now()));
    samples.push({ server: await server.sample(), client: await client.sample() });
    log(`${kind.padEnd(4)} ${describe(samples.at(-1))}`);
  }
  await client.finish();
  await server.finish();
  return samples;
}

function describe({ server, client }) {
  const usage = ({ memory, fds }) => `${(memory / MIB).toFixed(1)} MiB, ${fds} descriptors`;
  return (
    `server ${usage(server)}; client ${usage(client)}; ${(client.checked / MIB).toFixed(0)} MiB ` +
    `checked, ${client.ended} reconnects, ${server.fired} timers fired, ${server.changed} changed`
  );
}

// The first third is for warming up. The last may need no more than the one before it.
function assertFlat(kind, samples, { connections }) {
  for (const side of ['server', 'client']) {
    const [middle, last] = [1, 2].map((third) =>
      samples.slice((third * SAMPLES) / 3, ((third + 1) * SAMPLES) / 3).map((each) => each[side]),
    );
    const peak = (some) => Math.max(...some.map(({ memory }) => memory));
    const growth = peak(last) - peak(middle);
    assert.ok(growth <= kinds[kind].slack, `the ${kind} ${side} grew by ${growth} bytes`);
    for (const { fds } of [...middle, ...last]) {
      const has = `the ${kind} ${side} has ${fds} descriptors`;
      assert.ok(fds < connections + 100, has);
      assert.ok(fds > connections - 100, `${has}, so it fell behind; is the machine busy?`);
    }
  }
  for (const { server } of samples) {
    assert.ok(server.overdue < OVERDUE_MILLISECONDS, `the ${kind} server has lost a timer`);
  }
}

async function soak(size, log) {
  const soakPair = async (kind) => {
    const samples = await runPair(kind, size, log);
    assertFlat(kind, samples, size);
    return samples.at(-1);
  };
  return Promise.all(Object.keys(kinds).map(soakPair));
}

if (require.main === module) {
  const [seconds, connections, timers] = process.argv.slice(2).map(Number);
  const limit = /Max open files +(\d+)/.exec(fs.readFileSync('/proc/self/limits', 'utf8'))[1];
  if (!(seconds > 0 && connections >= 8 && timers >= 1)) {
    console.error('soak: give a number of seconds, at least 8 connections and at least 1 timer');
    process.exit(2);
  }
  if (limit < connections + 200) {
    console.error(`soak: ulimit -Hn is ${limit}; raise it, or set SOAK_CONNECTIONS below that`);
    process.exit(2);
  }
  soak({ seconds, connections, timers }, console.log).then(() =>
    console.log('Every byte was right, no timer was early or lost, and use stayed flat.'),
  );
}

module.exports = { soak };
