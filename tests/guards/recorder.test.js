'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { backends, rondo, rondoPath, run, sanitizer, testProgram } = require('../support/rondo');
const { compiled, directory, script, someBackends, start } = require('./running');

const plain = { skip: Boolean(sanitizer) };
const BLOCK = 'const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);';

let count = 0;
const newDirectory = () => path.join(directory, `recordings ${++count}`, 'new');

// The recordings in a directory, oldest first. Each must open.
function recordingsIn(where) {
  return fs.readdirSync(where).sort().map((name) => {
    const file = path.join(where, name);
    const text = fs.readFileSync(file, 'utf8');
    const { traceEvents, rondo: about } = JSON.parse(text);
    const shown = rondo(['trace', '--from', file]);
    assert.equal(shown.status, 0, shown.stderr);
    return { text, about, shown: shown.stdout, of: (category) => traceEvents.filter(({ cat }) => cat === category) };
  });
}

// Runs a command to its end, which leaves no core file.
function record(command, flags = [], limits = '') {
  const where = newDirectory();
  const result = run('sh', ['-c', `ulimit -c 0; ${limits} exec "$@"`, 'sh', rondoPath, 'run', '--record', where, ...flags, '--', ...command]);
  return { ...result, where, recordings: recordingsIn(where) };
}

for (const backend of someBackends())
  test(`a stall is saved with what led to it, and without payloads, output or environment (${backend})`, () => {
    const command = compiled('service', `${BLOCK}
      const http = require('http'), secret = process.argv[2];
      const server = http.createServer(function handle(request, response) {
        block(300);
        response.end(secret);
      }).listen(0, '127.0.0.1', () => setTimeout(setImmediate, 20, ask));
      function ask() {
        gc();
        console.log(secret);
        const options = { host: '127.0.0.1', port: server.address().port, method: 'POST', path: '/seats?' + secret, headers: { secret }, agent: false };
        http.request(options, (response) => server.close(void response.resume())).end(secret);
      }`);
    const { status, stdout, stderr, recordings } = record(['env', 'TOKEN=hunter2', command[0], '--expose-gc', command[1], 'hunter2'], ['--backend', backend, '--warn-blocked', '200ms']);
    assert.deepEqual([status, stdout], [0, 'hunter2\n']);
    assert.match(stderr, /saved its last seconds, on a stall, as \/.*-stall\.json\n/);
    const { text, about, shown, of } = recordings.at(-1);
    assert.doesNotMatch(text, /hunter2|TOKEN/);
    assert.equal(about.recorded.reason, 'stall');
    const kinds = new Set(of('callback').map(({ args }) => args.kind));
    for (const kind of ['main', 'timer', 'immediate', 'accept', 'tcp']) assert.ok(kinds.has(kind), kind);
    for (const category of ['phase', 'wait', 'gc']) assert.ok(of(category).length, category);
    const slow = of('callback').find(({ name }) => name === 'handle');
    assert.ok(slow.dur >= 300_000 && slow.args.turn > 1 && !slow.args.unfinished, JSON.stringify(slow));
    assert.match(shown, /in handle, while serving POST \/seats\n(.*\n)*.*at handle \(\S+service\.ts:104:/);
    const long = new Set(of('callback').filter(({ dur }) => dur > 9000).map(({ args }) => args.id));
    assert.ok(of('sample').length && of('sample').every(({ args }) => long.has(args.callback)));
  });

test('a stall that never ends is saved while it lasts', async (t) => {
  const where = newDirectory();
  const running = start(t, ['run', '--record', where, '--warn-blocked', '20ms', testProgram('guards', 'stuck_program'), 'block']);
  await running.until('stderr', /saved its last seconds/);
  await running.end('SIGKILL');
  for (const name of fs.readdirSync(where)) if (name.endsWith('.part')) fs.rmSync(path.join(where, name));
  const last = recordingsIn(where)[0].of('callback').at(-1);
  assert.ok(last.name.startsWith('block_for_ever') && last.args.unfinished, JSON.stringify(last));
});

const THROW = "function fail() { throw new RangeError('hunter2\\n    at hunter2:1:1'); }";
const crashes = {
  'an uncaught exception': { source: 'setTimeout(fail, 1);', ending: 1, says: /RangeError\n.*at .*fail .*crash\.ts:101:/, always: true },
  'an unhandled rejection': { source: 'Promise.resolve().then(fail);', ending: 1, says: /RangeError/ },
  'an error whose listener exits': { source: "process.on('uncaughtException', () => setTimeout(process.exit, 1, 3)); setTimeout(fail, 1);", ending: 3, says: /RangeError/ },
  'an error whose listener throws': { source: "process.on('uncaughtException', fail); setTimeout(fail, 1);", ending: 7, says: /RangeError/ },
  'an error in a worker that its parent does not handle': { source: "if (require('worker_threads').isMainThread) new (require('worker_threads').Worker)(__filename); else fail();", ending: 1, says: /RangeError/ },
  'abort': { source: 'setTimeout(() => process.abort(), 1);', ending: 'SIGABRT', says: /SIGABRT/, always: true },
  'a fatal signal': { source: "setTimeout(() => process.kill(process.pid, 'SIGSEGV'), 1);", ending: 'SIGSEGV', says: /SIGSEGV/ },
  'running out of memory': { source: 'setTimeout(function grow() { for (const all = []; ; ) all.push({ all }); }, 1);', ending: 'SIGABRT', says: /out of memory[^]*at grow/ },
};

for (const [name, { source, ending, says, always }] of Object.entries(crashes))
  test(`${name} is saved, and the process ends as it would`, always ? {} : plain, () => {
    const [node, file] = compiled('crash', THROW + source);
    const { status, signal, recordings } = record([node, '--max-old-space-size=24', file]);
    assert.deepEqual([signal ?? status, recordings.map(({ about }) => about.recorded.reason)], [ending, ['crash']]);
    assert.match(recordings[0].shown, says);
    assert.doesNotMatch(recordings[0].text, /hunter2/);
  });

test('nothing is saved of a program that handles its errors and its faults, or only exits with 1', plain, () => {
  // The module's function loads from address 0 of a memory without pages, which V8 learns by SIGSEGV.
  const wasm = '0061736d01000000010401600000030201000503010000070501016600000a0a01080041002802001a0b';
  const handled = record(script('handled.js', `${THROW}
    try { new WebAssembly.Instance(new WebAssembly.Module(Buffer.from('${wasm}', 'hex'))).exports.f(); } catch (error) { console.log(error.name); }
    process.on('uncaughtException', (error) => console.log(error.name));
    new (require('worker_threads').Worker)('throw new Error()', { eval: true }).on('error', () => {});
    setTimeout(fail, 1);`));
  const failed = record(script('failed.js', `${BLOCK} setTimeout(() => process.exit(1, block(150)), 1);`));
  assert.deepEqual([handled.status, handled.stdout, handled.stderr, handled.recordings], [0, 'RuntimeError\nRangeError\n', '', []]);
  assert.deepEqual([failed.status, failed.stderr, failed.recordings], [1, '', []]);
});

test('a signal saves each thread, and the program goes on', async (t) => {
  const where = newDirectory();
  const running = start(t, ['run', '--json', '--record', where, ...script('threads.js', `
    const { Worker, isMainThread } = require('worker_threads');
    if (isMainThread) new Worker(__filename).unref(), process.stdin.resume();
    else setInterval(() => {}, 600000), require('fs').writeSync(1, 'ready');`)]);
  await running.until('stdout', /ready/);
  running.child.kill('SIGUSR2');
  await running.until('stderr', /\n/);
  running.stdin.end();
  assert.equal(await running.end(), 0);
  const { rondo: guard, reason, file } = JSON.parse(running.stderr);
  assert.deepEqual([guard, reason, path.dirname(file)], ['recorder', 'signal', where]);
  assert.equal(new Set(recordingsIn(where)[0].of('callback').map(({ tid }) => tid)).size, 2);
  assert.equal(rondo(['trace', '--from', file, '-o', path.join(directory, 'recording.html')]).status, 0);
});

test('the files are bounded in number, and no other is removed', async (t) => {
  const where = newDirectory();
  const others = ['2001-01-01T00-00-00.000Z-1-crash.json', 'my-signal.json'];
  fs.mkdirSync(where, { recursive: true });
  for (const name of others) fs.writeFileSync(path.join(where, name), '');
  const running = start(t, ['run', '--backend', backends[0], '--record', `${where}/`, '--record-signal', 'URG', testProgram('guards', 'stuck_program')]);
  await running.until('stdout', /ready/);
  for (let saved = 1; saved <= 12; saved++) {
    await new Promise((resolve) => setTimeout(resolve, 2)); // A name tells the millisecond.
    running.child.kill('SIGURG');
    await running.until('stderr', new RegExp(`(.*\n){${saved}}`));
  }
  const newest = running.stderr.match(/[^/]+json$/gm).slice(-8);
  assert.deepEqual(fs.readdirSync(where).sort(), [...others, ...newest].sort());
});

test('a file is bounded in size, and holds the newest callbacks', plain, () => {
  const { recordings } = record(script('busy.js', `
    let left = 60000;
    (function next() { if (left--) setImmediate(next); else process.abort(); })();`));
  const [{ text, of }] = recordings;
  assert.ok(text.length < 20 << 20, `${text.length} bytes`);
  assert.ok(of('callback')[0].args.turn > 10000 && of('callback').at(-1).args.turn >= 60000);
});

test('a disk that takes nothing more is told of once, and harms nothing', plain, () => {
  const { status, stdout, stderr, recordings } = record(script('full.js', `${BLOCK}
    for (let i = 1; i <= 3; i++) setTimeout(block, 100 * i, 50);
    process.on('exit', () => console.log('served'));`), ['--warn-blocked', '20ms'], 'ulimit -f 0;');
  assert.deepEqual([status, stdout, recordings], [0, 'served\n', []]);
  assert.equal(stderr.match(/cannot save a recording in .*: File too large/g).length, 1);
});

test('a directory that cannot be used is refused before the command starts', () => {
  for (const [flags, message] of [
    [['--record', __filename], /cannot record in .*: Not a directory/],
    [['--record', ''], /--record needs a directory/],
    [['--record', '--'], /--record needs a directory/],
    [['--record-signal', 'URG'], /--record-signal needs --record/],
    [['--warn-startup'], /--warn-startup needs --warn-blocked/],
  ]) {
    const { status, stdout, stderr } = rondo(['run', ...flags, 'echo', 'started']);
    assert.match(stderr, message);
    assert.deepEqual([status, stdout], [2, '']);
  }
});
