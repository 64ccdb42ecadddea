'use strict';
// endings.js PORT NAME: writes to the port, and ends in the way of that name while bytes are held.
// It leaves input unread, so the kernel would reset the connection and drop those bytes.

const { constants } = require('node:os');
const { Worker, isMainThread, workerData } = require('node:worker_threads');
const { connect, fdOf, hold, probe, sleep } = require('./sockets');

const [port, name] = isMainThread ? process.argv.slice(2) : workerData.words;
const ignore = () => {};

async function holding({ unread = true, before = ignore, timed = false } = {}) {
  const socket = await connect(Number(port));
  while (probe.unread(fdOf(socket)) === 0) sleep(1);
  if (!unread) await new Promise((resolve) => socket.once('data', resolve).resume());
  before(socket);
  hold(socket, { timed });
  return socket;
}

const ending = (end, options) => async () => end(await holding(options));

// The worker holds the bytes, and is blocked when the main thread ends it.
const fromMainThread = (end) => async () => {
  const held = isMainThread ? new Int32Array(new SharedArrayBuffer(4)) : workerData.held;
  if (isMainThread) {
    const worker = new Worker(__filename, { workerData: { words: [port, name], held } });
    Atomics.wait(held, 0, 0);
    return end(worker);
  }
  await holding();
  Atomics.store(held, 0, 1);
  Atomics.notify(held, 0);
  sleep(Infinity);
};

// After the first batch, so that Node's handler takes the place of rondo's.
const listenToAbort = (socket) => {
  hold(socket, { timed: true });
  process.on('SIGABRT', ignore);
};

const endings = {
  end: ending((socket) => socket.end(() => process.exit())),
  destroy: ending((socket) => socket.destroy()),
  reset: ending((socket) => socket.resetAndDestroy()),
  'nothing left to do': ending(ignore),
  exit: ending(() => process.exit(3)),
  throw: ending(() => {
    process.nextTick(() => {
      throw new Error('uncaught');
    });
  }),
  abort: ending(() => process.abort()),
  'abort with a listener': ending(() => process.abort(), { before: listenToAbort }),
  'abort after a listener': ending(() => process.abort(), {
    before: (socket) => (listenToAbort(socket), process.off('SIGABRT', ignore)),
  }),
  fault: ending(() => probe.fault(8)),
  trap: ending(() => probe.trap()),
  _exit: ending(() => probe.exitAtOnce(4)),
  _Exit: ending(() => probe.exitAsInC(5)),
  quick_exit: ending(() => probe.exitQuickly(6)),
  execle: ending(() => probe.executeListed()),
  // These go past libuv, and so are to rondo what a signal from outside is.
  ...Object.fromEntries(
    ['SIGTERM', 'SIGINT', 'SIGHUP', 'SIGQUIT'].map((signal) => [`unseen ${signal}`, ending(() => probe.raise(constants.signals[signal]))]),
  ),
  'unseen SIGTERM after a listener': ending(() => probe.raise(constants.signals.SIGTERM), {
    before: (socket) => (hold(socket, { timed: true }), process.on('SIGTERM', ignore).off('SIGTERM', ignore)),
  }),
  execve: ending(() => probe.executeTrue()),
  'own SIGKILL': ending(() => process.kill(process.pid, 'SIGKILL')),
  'own SIGTERM': ending(() => (process.kill(process.pid, 'SIGTERM'), sleep(Infinity))),
  // rondo cannot see this one coming, just as one from outside. So the kernel must have the bytes.
  'unseen SIGKILL, with all input read': ending(() => probe.raise(constants.signals.SIGKILL), { unread: false }),
  'terminated worker': fromMainThread((worker) => worker.terminate()),
  'SIGKILL beside a worker': fromMainThread(() => process.kill(process.pid, 'SIGKILL')),
  'crash beside a worker': fromMainThread(() => probe.trap()),
};

probe.forbidCoreDumps(0);
if (name) endings[name]();
else console.log(JSON.stringify(Object.keys(endings)));
