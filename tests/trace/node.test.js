'use strict';
// What a trace says of JavaScript, and that the program cannot tell.

const assert = require('node:assert/strict');
const { test } = require('node:test');

const { buildDir, rondo, run } = require('../support/rondo');
const { node, scratch, story, trace, traceScript } = require('./traces');

test('each callback has its phase, name, line and parent, even if it prints nothing', () => {
  const traced = traceScript(`const fs = require('fs');
    fs.readFile(__filename, function onRead() {
      setTimeout(function late() {}, 2);
      setImmediate(function soon() { queueMicrotask(function job() {}); });
      Promise.reject(1).then(function skipped() {}).catch(function caught() {});
      process.nextTick(async function waiter() {
        await null;
      });
    });`);
  assert.deepEqual(story(traced), [
    'main main',
    'poll onRead app.js:2',
    'poll/tick waiter app.js:6',
    'poll/microtask waiter app.js:7',
    'poll/microtask caught app.js:5',
    'check soon app.js:4',
    'check/microtask job app.js:4',
    'timers late app.js:3',
  ]);
  const parents = traced.callbacks.slice(1).map(({ parent }) => traced.byId.get(parent).name);
  assert.deepEqual(parents, ['main', 'onRead', 'waiter', 'onRead', 'onRead', 'soon', 'onRead']);
  const kinds = traced.callbacks.map(({ kind }) => kind).join(' ');
  assert.equal(kinds, 'main file tick await promise immediate microtask timer');
  assert(traced.callbacks.at(-1).waited >= 1000);
});

test('it says what waits where, and what was cancelled or became ready', () => {
  const { schedules, flat } = traceScript(`
    const never = setTimeout(function never() {}, 5000);
    const promise = new Promise((resolve) => setImmediate(function settle() { resolve(); }));
    promise.then(function after() { clearTimeout(never); });`);
  const own = schedules.filter(({ internal }) => !internal);
  assert.deepEqual(
    own.map(({ name, queue, delay }) => [name, queue, delay]),
    [['never', 'timers', 5e6], ['settle', 'check', undefined], ['after', 'promise', undefined]],
  );
  assert(flat('cancel').some(({ schedule }) => schedule === own[0].id));
  assert(flat('ready').some(({ schedule }) => schedule === own[2].id));
});

test("poll's wait has its reason", () => {
  const { flat } = traceScript(`setTimeout(() => require('child_process').spawn('sleep', ['0.5']), 500);`);
  const reasons = flat('wait').map(({ why, woke }) => `${why} ${woke}`);
  assert(reasons.includes('timer timer') && reasons.at(-1).endsWith(' io'), String(reasons));
});

test('a function that is scheduled often keeps each of its places', () => {
  const { callbacks } = traceScript(`function shared() {}
    for (let i = 0; i < 200; i++) {
      if (i !== 150) process.nextTick(shared);
      else process.nextTick(shared);
      process.nextTick(() => 'written in its call');
    }`);
  const count = (line) => callbacks.filter(({ at }) => at === `app.js:${line}`).length;
  assert.deepEqual([3, 4, 5].map(count), [199, 1, 200]);
});

test('hot code keeps its lines while it is optimised, collected and replaced', () => {
  // Each function is named for its line, and each round has new ones that may get the old addresses.
  for (let round = 0; round < 6; round++) {
    const lines = Array.from({ length: 8 }, (_, i) => `l${round}_${i + 1}`).map((name) =>
      `async function ${name}() { await null; await Promise.resolve().then(function ${name}() {}); }`);
    scratch(`hot${round}.js`, `${lines.join('\n')}\nmodule.exports = [${lines.map((line) => /l\d_\d/.exec(line))}];`);
  }
  scratch('hot.js', `(async () => {
    for (let round = 0; round < 6; round++) {
      if (round === 4) require('v8').promiseHooks.onInit(() => {});
      const file = require.resolve('./hot' + round);
      for (let i = 0; i < 60; i++) await Promise.all(require(file).map((each) => each()));
      module.children.pop(), delete require.cache[file], gc();
    }
  })();`);
  const { callbacks } = trace([node, '--expose-gc', 'hot.js']);
  const named = callbacks.filter(({ name }) => /^l\d_\d$/.test(name));
  assert.equal(named.length, 6 * 60 * 8 * 3);
  assert.deepEqual(named.filter(({ name, at }) => at !== name.replace(/l(\d)_/, 'hot$1.js:')), []);
});

for (const [how, source] of [
  ['declared', 'function job() { return "the same in both files"; }\nmodule.exports = () => process.nextTick(job);'],
  ['written in its call', '\nmodule.exports = () => process.nextTick(() => "the same in both files");'],
])
  test(`a function that is ${how} keeps its file when another has the same`, () => {
    for (const file of ['often.js', 'once.js']) scratch(file, source);
    const { callbacks } = traceScript(`for (let i = 0; i < 150; i++) require(i === 100 ? './once' : './often')();`);
    const count = (file) => callbacks.filter(({ at }) => at === `${file}:2`).length;
    assert.deepEqual(['often.js', 'once.js'].map(count), [149, 1]);
  });

test('a timer that is refreshed after it ran has the line of the refresh', () => {
  const { callbacks } = traceScript(`let timer, left = 50;
    for (let i = 0; i < 50; i++) timer = setTimeout(() => --left || setImmediate(again), 1);
    function again() { timer.refresh(); }`);
  assert.equal(callbacks.at(-1).at, 'app.js:3');
});

test('what the program has dropped is collected, early and late in a trace', () => {
  scratch('drops.js', `const { EventEmitter } = require('events');
    const { AsyncLocalStorage } = require('async_hooks');
    const { IncomingMessage } = require('http');
    const { setImmediate: turn } = require('timers/promises');
    function dropped(use, it = new EventEmitter()) { use(it); return new WeakRef(it); }
    const listen = (it) => it.on('never', () => it);
    async function busy() {
      for (let i = 0; i < 6000; i++) await null;
    }
    // A look through a WeakRef, which the agent takes after a callback, holds until the checkpoint ends.
    const collect = () => new Promise((resolve) => setTimeout(() => resolve(gc()), 1));
    async function report(ref) { await turn(); await collect(); console.log(ref.deref()); }
    (async () => {
      await report(dropped((it) => new AsyncLocalStorage().run(it, () => process.nextTick(() => it, it))));
      await report(dropped(listen));
      await busy();
      await report(dropped(listen));
      const neverClosed = dropped(listen, new IncomingMessage());
      await busy();
      await report(neverClosed);
    })();`);
  assert.equal(trace([node, '--expose-gc', 'drops.js']).stdout, 'undefined\n'.repeat(4));
});

test("each of Node's own ticks ends by the time the next begins", () => {
  const { events } = traceScript(`const { PassThrough } = require('stream');
    setImmediate(() => {
      for (let i = 0; i < 3; i++) new PassThrough().end().resume();
      setTimeout(() => {}, 20);
    });`);
  const ticks = events.filter(({ cat, args }) => cat === 'callback' && args.queue === 'tick');
  assert(ticks.length > 6 && ticks.every(({ args }) => args.internal && !args.unfinished));
  const ends = ticks.map(({ ts, dur }) => ts + dur);
  const starts = [...ticks.slice(1), events.findLast(({ name }) => name === 'timers')].map(({ ts }) => ts);
  ends.forEach((end, i) => assert(end <= starts[i] + 1e-3));
});

test('workers and children have their own tracks, with their own output', () => {
  const { callbacks, events, stdout } = traceScript(`
    const { Worker, isMainThread } = require('worker_threads');
    if (!isMainThread) setImmediate(function inWorker() { console.log('worker'); });
    else if (process.argv[2]) setImmediate(function inChild() { console.log('child'); });
    else new Worker(__filename).on('exit', function onExit() {
      require('child_process').fork(__filename, ['child']);
    });`);
  assert.equal(stdout, 'worker\nchild\n');
  const named = (name) => callbacks.find((callback) => callback.name === name);
  assert.equal(new Set(['onExit', 'inWorker', 'inChild'].map((name) => named(name).track)).size, 3);
  assert.deepEqual(callbacks.filter(({ output }) => output), [named('inWorker'), named('inChild')]);
  const threads = events.filter(({ name }) => name === 'thread_name').map(({ args }) => args.name);
  assert.deepEqual(threads, ['main', 'worker', 'main']);
});

test('output is kept however it is written, with its line', () => {
  const { flat } = traceScript(`console.error('one');
    require('fs').writeSync(1, 'two\\n');
    process.stdout.write(Buffer.from([0xff, 0, 0x41]));`);
  assert.deepEqual(
    flat('output').map(({ name, text, at }) => [name, text, at]),
    [['stderr', 'one\n', 'app.js:1'], ['stdout', 'two\n', 'app.js:2'], ['stdout', '\ufffd\0A', 'app.js:3']],
  );
});

test('code that is given with -e has a source', () => {
  const traced = trace([node, '-e', 'setImmediate(() => {})']);
  assert.deepEqual(story(traced), ['main main', 'check (anonymous) [eval]:1']);
});

test('the program sees the same emitters, promises and stacks as without a trace', () => {
  const source = `const emitter = new (require('events'))();
    function listener() { console.log(this === emitter, new Error('here').stack.split('\\n').slice(0, 4)); }
    emitter.on('removeListener', (type, fn) => console.log(type, fn === listener));
    emitter.on('a', listener).once('b', listener).prependOnceListener('c', listener);
    console.log(['a', 'b', 'c'].map((type) => emitter.listeners(type)[0] === listener));
    emitter.emit('a'), emitter.emit('b'), emitter.emit('b');
    emitter.off('a', listener).off('c', listener);
    console.log(emitter.eventNames(), emitter.on === emitter.addListener);
    console.log(Promise.resolve(1).then(() => {}), Object.keys(require.cache).length, Error.stackTraceLimit);
    const storage = new (require('async_hooks').AsyncLocalStorage)();
    storage.run('kept', async () => {
      await require('util').promisify(require('fs').stat)('.');
      console.log(storage.getStore());
    });`;
  const { status, stdout, stderr } = traceScript(source);
  assert.deepEqual({ status, signal: null, stdout, stderr }, run(node, [scratch('app.js')]));
});

const ROUND_TRIP = `const { once } = require('events');
  const server = require('http').createServer(function handle(request, response) {
    response.write('a', function written() { response.end(function sent() {}); });
  });
  server.listen(0, '127.0.0.1', async function listening() {
    const request = require('http').get({ host: '127.0.0.1', port: server.address().port, agent: false });
    const [response] = await once(request, 'response');
    response.on('data', function onData() {}).on('close', function onClose() { server.close(); });
  });
  require('https');
  const udp = require('dgram').createSocket('udp4', function onMessage() { udp.close(); });
  udp.bind(0, '127.0.0.1', function bound() {
    udp.send('a', udp.address().port, '127.0.0.1', function udpSent() {});
  });
  process.on('SIGHUP', function removed() {}).removeAllListeners('SIGHUP');`;

test("the callbacks of sockets have their lines, and none of Node's passes for the program's", () => {
  const { callbacks, schedules, flat } = traceScript(ROUND_TRIP);
  const named = (list) => [...new Set(list.map(({ name, at }) => `${name} ${at?.split(':')[1]}`))];
  assert.deepEqual(named(callbacks.slice(1)).sort(), [
    ...['bound 12', 'handle 2', 'listening 5', 'listening 7', 'onClose 8', 'onData 8'],
    ...['onMessage 11', 'sent 3', 'udpSent 13', 'written 3'],
  ]);

  const cancelled = new Set(flat('cancel').map(({ schedule }) => schedule));
  const ran = new Set(flat('callback').map(({ schedule }) => schedule));
  const waits = ({ id, internal, repeats }) => !internal && !cancelled.has(id) && (repeats || !ran.has(id));
  assert.deepEqual(named(schedules.filter(waits)), [], 'nothing waits once all is closed');
});

test('writes that share a callback still end in one tick', () => {
  const source = `const sink = new (require('stream').Writable)({ write: (chunk, _, done) => done() });
    const written = () => console.log('written');
    sink.write('a', written);
    process.nextTick(() => console.log('tick'));
    sink.write('b', written);`;
  assert.equal(traceScript(source).stdout, run(node, [scratch('app.js')]).stdout);
});

test("the terminal view of a suite leaves out its package manager and the runner's protocol", () => {
  const manager = scratch('npm-cli.js', `
    setImmediate(function launch() {
      require('child_process').spawnSync(process.execPath, ['--test', 'one.test.js'], { stdio: 'inherit' });
    });`);
  scratch('one.test.js', `require('node:test')('one', (t, done) => void setImmediate(function step() {
    console.log('said');
    done();
  }));`);
  const { file, callbacks, flat } = trace([node, manager]);
  const { track } = callbacks.find(({ name }) => name === 'step');
  assert.deepEqual(flat('output').filter((each) => each.track === track).map(({ text }) => text), ['said\n']);
  const view = (...flags) => rondo(['trace', ...flags, '--from', file]).stdout;
  assert.match(view(), / step +immediate +one\.test\.js:1 /);
  assert.doesNotMatch(view(), / launch +immediate /);
  assert.match(view('--internal'), / launch +immediate /);
});

test('an agent that is required twice records once, and many options do not hide the script', () => {
  const again = `--require=${buildDir}/agent/agent.js`;
  scratch('twice.js', "setImmediate(function step() { console.log('said'); });");
  const traced = trace([node, again, ...Array(20).fill('--no-warnings'), 'twice.js']);
  assert.deepEqual(story(traced), ['main main', 'check step twice.js:1']);
  assert.equal(traced.callbacks[1].output, 'said\n');
  assert.match(traced.events.find(({ name }) => name === 'process_name').args.name, /node twice\.js$/);
});

test("a port's listener has its name and line, and one that was removed is not taken for it", () => {
  const { callbacks } = traceScript(`const { Worker, isMainThread, parentPort } = require('worker_threads');
    function gone() {}
    if (isMainThread) new Worker(__filename).postMessage(1);
    else parentPort.on('message', gone).off('message', gone)
      .once('message', function onJob() { parentPort.close(); });`);
  const listeners = callbacks.filter(({ event }) => event === 'message');
  assert.deepEqual(listeners.map(({ name, kind, at }) => `${name} ${kind} ${at}`), ['onJob port app.js:5']);
});

test('a script that sets NODE_OPTIONS keeps both its options and the agent', () => {
  scratch('options.js', 'setImmediate(function step() { console.log(process.title); });');
  const traced = trace(['sh', '-c', 'NODE_OPTIONS=--title=mine "$0" options.js', node]);
  assert.deepEqual([traced.stdout, ...story(traced)], ['mine\n', 'main main', 'check step options.js:1']);
});

test('a program may write and schedule inside its own prepareStackTrace', () => {
  const { status, stdout, callbacks } = traceScript(`Error.prepareStackTrace = () => {
      console.log('inside');
      setImmediate(function later() {});
      return 'custom';
    };
    console.log(new Error().stack);`);
  assert.deepEqual([status, stdout], [0, 'inside\ncustom\n']);
  assert.deepEqual(callbacks.map(({ name }) => name), ['main', 'later']);
});

test("a wait tells of the program's timer, and of none that only V8 has", () => {
  const view = (timer) => {
    scratch('waits.js', `const timer = ${timer};
      require('child_process').exec('sleep 0.3', () => clearTimeout(timer));`);
    return rondo(['trace', '--', node, scratch('waits.js')]).stderr;
  };
  assert.doesNotMatch(view('undefined'), /timer due/);
  const own = view('setTimeout(() => {}, 600000)');
  for (const wait of own.match(/waited .* for I\/O.*/g) ?? []) assert.match(wait, /with a timer due in/);
});
