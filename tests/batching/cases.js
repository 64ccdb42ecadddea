'use strict';
// Runs each case on connections within this process, and prints what it saw, as JSON.

const { fork, spawn, spawnSync } = require('node:child_process');
const dgram = require('node:dgram');
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const { setImmediate } = require('node:timers/promises');
const { MessageChannel } = require('node:worker_threads');
const { BURST, burst, fdOf, hold, isBatched, pair, probe, sleep } = require('./sockets');

// The first immediate may come before poll.
const nextPoll = () => setImmediate().then(() => setImmediate());
const corked = (socket) => probe.corked(fdOf(socket)) === 1;
const holdsBytes = (socket) => corked(socket) || probe.unsent(fdOf(socket)) > 0;
const text = async (stream) => Buffer.concat(await stream.toArray()).toString();
const withoutBursts = (bytes) => bytes.replaceAll(BURST, '');

// Each is something that another process or thread could see.
async function effects([client]) {
  const [[other], [closed]] = [await pair(), await pair()];
  const udp = dgram.createSocket('udp4').bind(0, '127.0.0.1');
  await once(udp, 'listening');
  udp.connect(udp.address().port, '127.0.0.1');
  await once(udp, 'connect');
  const { port1 } = new MessageChannel();
  const { stderr } = process;
  const file = fs.openSync('/dev/null', 'w');
  const child = spawn('sleep', ['100']);
  const actions = {
    'another socket': () => other.write('x'),
    'a pipe': () => stderr.write(' '),
    'a datagram': () => udp.send('x'),
    'a file': () => fs.writeSync(file, 'x'),
    'a file, later': () => fs.writeFile('/dev/null', 'x', () => {}),
    'a message': () => port1.postMessage('x'),
    'a child': () => spawn('true', { stdio: 'ignore' }),
    'a child, at once': () => spawnSync('true', { stdio: 'ignore' }),
    'a signal': () => child.kill(),
    'a close': () => closed.destroy(),
    'a large write': () => client.write(Buffer.alloc(16 * 1024)),
    'setNoDelay(false)': () => client.setNoDelay(false),
  };
  return Object.keys(actions).filter((name) => {
    hold(client);
    actions[name]();
    return corked(client);
  });
}

// The kernel leaves a cork in place for ever, so only rondo's timer can end these waits.
async function heldUp([client]) {
  const ways = {
    callback: () => {
      while (holdsBytes(client));
    },
    'Atomics.wait': () => {
      while (holdsBytes(client)) sleep(1);
    },
    promises: async () => {
      while (holdsBytes(client)) await null;
    },
  };
  for (const wait of Object.values(ways)) {
    hold(client, { timed: true });
    await wait();
  }
  return Object.keys(ways);
}

async function endOfTurn([client, served]) {
  probe.delayAcks(fdOf(served));
  hold(client);
  await nextPoll();
  return { held: holdsBytes(client), missing: client.bytesWritten - probe.unread(fdOf(served)) };
}

async function idle([client]) {
  let armed = 0;
  for (let i = 0; i < 10; i++) {
    hold(client, { timed: true });
    await nextPoll();
    armed += probe.armedTimers(0);
  }
  return armed;
}

// The second end is ready in the same poll as the callback that writes to the first.
async function ownPeer([client, served]) {
  const [trigger, triggered] = await pair();
  triggered.on('data', () => hold(client)).resume();
  served.resume();
  await nextPoll();
  trigger.write('go');
  client.write('first');
  const [chunk] = await once(served, 'data');
  return { bursts: chunk.includes(BURST), missing: client.bytesWritten - chunk.length };
}

function writeResults(socket) {
  const results = [...BURST].map((character) => new Promise((done) => socket.write(character, done)));
  const failed = once(socket, 'error');
  return Promise.all([...results, failed.then(([error]) => error)]).then((errors) =>
    errors.map((error) => error?.code ?? 'ok').join(' '),
  );
}

async function closedPeer([client, served]) {
  hold(client);
  served.resume();
  while (served.bytesRead < client.bytesWritten) await once(served, 'data');
  served.destroy();
  return writeResults(client);
}

function peerResetsMidway([client, served]) {
  hold(client);
  served.destroy();
  return writeResults(client);
}

function options([client]) {
  hold(client);
  const { fd } = client._handle;
  const found = { cork: probe.corked(fd), noDelay: probe.noDelay(fd), unsent: probe.unsent(fd) };
  return { ...found, batchedLater: isBatched(client) };
}

async function ownCork() {
  const [, served] = await pair((server) => probe.cork(server._handle.fd));
  isBatched(served);
  await nextPoll();
  return corked(served);
}

async function notBatched([client]) {
  const paced = (socket) => (socket.write('x'), sleep(1), socket.write('x'));
  const [other] = await pair();
  const inTurns = (socket) => (socket.write('x'), other.write('x'), socket.write('x'));
  const seen = { paced: isBatched(client, paced), inTurns: isBatched(client, inTurns) };
  return { ...seen, withNagle: isBatched(client.setNoDelay(false)) };
}

async function asStdout([client, served]) {
  const received = text(served);
  hold(client);
  const child = spawn('echo', ['child'], { stdio: ['ignore', client, 'ignore'] });
  await once(child, 'exit');
  const batchedLater = isBatched(client);
  client.end();
  return { batchedLater, rest: withoutBursts(await received) };
}

async function sentToChild([client, served]) {
  const received = text(served);
  const child = fork(__filename, ['child']);
  hold(client);
  child.send('socket', client, { keepOpen: true });
  const [inChild] = await once(child, 'message');
  await once(child, 'exit');
  const batchedLater = isBatched(client);
  client.end();
  return { inChild, batchedLater, rest: withoutBursts(await received) };
}

async function takeSocket(_, socket) {
  await pair();
  const found = { corked: corked(socket), batched: isBatched(socket.setNoDelay()) };
  socket.write('child');
  process.send(found, () => process.exit());
}

// V8 leaves the bounds check to a fault, which its own handler turns into an exception.
function webAssemblyTrap([client]) {
  const loadPastTheEnd = '0061736d010000000105016000017f030201000503010000070501016600000a0901070041002802000b';
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(loadPastTheEnd, 'hex')));
  hold(client, { timed: true });
  try {
    return exports.f();
  } catch (error) {
    return error.name;
  }
}

async function unixSocket() {
  const server = net.createServer({ pauseOnConnect: true }).listen(`\0rondo-batching-${process.pid}`);
  const client = net.connect(server.address()).setNoDelay();
  const [[served]] = await Promise.all([once(server, 'connection'), once(client, 'connect')]);
  burst(client);
  return probe.unread(served._handle.fd);
}

async function main() {
  const cases = [
    ...[effects, heldUp, endOfTurn, idle, ownPeer, closedPeer, peerResetsMidway, options, ownCork],
    ...[notBatched, asStdout, sentToChild, webAssemblyTrap, unixSocket],
  ];
  const seen = {};
  for (const each of cases) seen[each.name] = await each(await pair());
  fs.writeSync(1, JSON.stringify(seen));
  process.exit();
}

if (process.argv[2] === 'child') process.once('message', takeSocket);
else main();
