'use strict';
// What a trace says of errors, of how each track ended, and of workers and children.

const assert = require('node:assert/strict');
const { test } = require('node:test');

const { buildDir, rondo, run } = require('../support/rondo');
const { directory, node, scratch, traceScript } = require('./traces');

for (const [what, name, source, text] of [
  ['a throw', 'app.js', '\nsetImmediate(function fail() { throw new TypeError("oh"); });', /^TypeError: oh\n +at .*fail/],
  ['an unhandled rejection', 'app.js', '\nsetImmediate(async function fail() { throw new RangeError("oh"); });', /^RangeError: oh\n +at .*fail/],
  ['a syntax error', 'app.js', '\nlet x = ;', /let x = ;\n +\^\n+SyntaxError: /],
  ['a syntax error in an ES module', 'app.mjs', '\nlet x = ;', /let x = ;\n +\^\n+SyntaxError: /],
])
  test(`${what} is in the trace with its line, and Node prints it as ever`, () => {
    const { flat, byId, status, stderr } = traceScript(source, { name });
    const [error, ...others] = flat('error');
    assert.deepEqual([status, error.at, error.handled, others], [1, `${name}:2`, undefined, []]);
    assert.match(error.text, text);
    assert.equal(byId.get(error.callback).internal, undefined);
    const withoutFrames = (printed) => printed.replace(/^ +at .*\n/gm, '');
    assert.equal(withoutFrames(stderr), withoutFrames(run(node, [name], { cwd: directory }).stderr));
  });

test('an error that a listener takes is marked so, whatever was thrown', () => {
  const { flat, status } = traceScript(`process.on('uncaughtException', () => {});
    setImmediate(() => { throw null; });
    setImmediate(() => { throw 'text'; });`);
  assert.deepEqual([status, ...flat('error').map(({ text, handled }) => [text, handled])], [0, ['null', true], ['text', true]]);
});

test('each worker and child has its name and its own end', () => {
  const { events, flat, file, stdout } = traceScript(`const { Worker, isMainThread, workerData } = require('worker_threads');
    const { spawnSync } = require('child_process');
    if (workerData === 'throws') throw new Error('oh');
    if (workerData === 'exits') process.exit(4);
    if (isMainThread) {
      for (const name of ['throws', 'exits']) new Worker(__filename, { name, workerData: name }).on('error', () => {});
      class Own extends Worker {}
      const own = new Own('', { eval: true });
      console.log(own instanceof Own, own instanceof Worker, Worker.prototype.constructor === Worker);
      spawnSync('sh', ['-c', '"$0" -e process.exitCode=3; true', process.execPath]);
      spawnSync(process.execPath, ['-e', 'process.kill(process.pid, "SIGKILL")']);
    }`);
  assert.equal(stdout, 'true true true\n');
  const threads = new Map(events.filter(({ name }) => name === 'thread_name').map(({ pid, tid, args }) => [`${pid}/${tid}`, args]));
  const ends = flat('exit').map(({ track, code, signal }) => {
    const { name, worker, file } = threads.get(track);
    return [name, worker, file?.replace(`${directory}/`, ''), signal ?? code].filter((word) => word !== undefined).join(' ');
  });
  assert.deepEqual(ends.sort(), ['main 0', 'main 3', 'main SIGKILL', 'worker [worker eval] 0', 'worker exits app.js 4', 'worker throws app.js 1']);
  assert.match(rondo(['trace', '--from', file]).stdout, /worker \d+ “throws”[^]*│ Error: oh\n[^]*\nended +with code 1\n/);
});

test('a child that is not Node and shares the terminal gets a note', () => {
  const { flat } = traceScript(`const { execSync, spawn, spawnSync } = require('child_process');
    execSync('echo one', { stdio: 'inherit' });
    execSync('echo piped');
    spawnSync(process.execPath, ['-e', '0'], { stdio: 'inherit' });
    spawn('echo', ['two'], { stdio: ['ignore', process.stdout, 'ignore'] });`);
  assert.deepEqual(flat('note').map(({ text }) => /“(.*)”/.exec(text)[1]), ['echo one', 'echo two']);
});

test('a character that is split between writes is whole, on each stream', () => {
  const { flat } = traceScript(`const bytes = Buffer.from('a€😀');
    for (const byte of bytes) for (const stream of [process.stdout, process.stderr]) stream.write(Buffer.of(byte));
    setImmediate(() => process.stdout.write(bytes.subarray(0, 2)));`);
  const written = (stream) => flat('output').filter(({ name }) => name === stream).map(({ text }) => text).join('');
  assert.deepEqual([written('stdout'), written('stderr')], ['a€😀a\ufffd', 'a€😀']);
});

test("a timer's refresh is in the trace, also from its own callback", () => {
  const { flat, callbacks } = traceScript(`let again = true;
    const timer = setTimeout(function fires() {
      if (again) again = !timer.refresh();
    }, 5);
    timer.refresh();`);
  const fired = callbacks.filter(({ name }) => name === 'fires');
  assert.deepEqual(fired.map(({ at }) => at), ['app.js:2', 'app.js:3']);
  assert.deepEqual(flat('restart').map(({ schedule }) => schedule), [fired[0].schedule]);
});

test("the work for an emitter's listeners is linear in their number", () => {
  scratch('counts.js', `const { prototype } = require('events');
    const { listeners } = prototype;
    prototype.listeners = function (type) {
      const list = listeners.call(this, type);
      globalThis.copied = (globalThis.copied ?? 0) + list.length;
      return list;
    };`);
  const { stdout } = traceScript(`const emitter = new (require('events'))().setMaxListeners(0);
    for (let i = 0; i < 2000; i++) emitter.on('a', () => 'one of very many');
    setImmediate(() => setImmediate(() => console.log(globalThis.copied, emitter.emit('a'))));`,
  { env: { NODE_OPTIONS: `--require ${scratch('counts.js')} --require "${buildDir}/agent/agent.js"` } });
  assert(parseInt(stdout) >= 2000 && parseInt(stdout) <= 10 * 2000, stdout);
});
