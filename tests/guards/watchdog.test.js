'use strict';
// The stalls here are endless, so a warning can only have come while they lasted.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { backends, rondo, sanitizer, testProgram } = require('../support/rondo');
const { script, someBackends, start } = require('./running');

const watched = (backend, command) => ['run', '--backend', backend, '--warn-blocked', '20ms', '--', ...command];

// The name, the file, its source, and the warning. Those marked `always` run under sanitizers too.
const stalls = [
  {
    name: 'a blocked loop is reported while it lasts, with the line',
    always: true,
    source: `
      setTimeout(function onTimer() {
        for (;;);
      }, 1);`,
    warning: /in the timers phase, by a long callback: onTimer\n {4}at onTimer \(\S+stall\.js:2:/,
  },
  {
    name: 'a chain of await that starves all I/O is named',
    always: true,
    source: `
      require('fs').stat('.', async function starve() {
        for (;;) await null;
      });`,
    warning: /in the poll phase, by a chain of promises.*: starve\n {4}at starve \(\S+stall\.js:[12]:/,
    never: /chain of ticks/,
  },
  {
    name: 'a chain of ticks is named',
    source: `setImmediate(function again() { process.nextTick(again); });`,
    warning: /in the check phase, by a chain of ticks: again\n(.*\n)? {4}at again \(\S+stall\.js:1:/,
    never: /chain of promises/,
  },
  {
    name: 'one long step of an async function is no chain',
    source: `setImmediate(async function handle() { await null; for (;;); });`,
    warning: /by a long callback: handle\n[^]*by a long callback: handle\n/,
    never: /chain.*handle/,
  },
  {
    name: 'the main script is watched',
    source: `\n\nfor (;;);`,
    warning: /in the main code, by a long callback: \(top level\)\n {4}at \S+stall\.js:2:/,
  },
  {
    name: 'an ES module goes by its path',
    file: 'stall é.mjs',
    source: `/(a+)+$/.test('a'.repeat(99) + '!');`,
    warning: /by a long callback: .*\n {4}at \/\S+\/stall é\.mjs:1:/,
  },
  {
    name: 'a worker is watched, and keeps its thread id',
    always: true,
    source: `
      const { Worker, isMainThread } = require('worker_threads');
      if (isMainThread) new Worker(__filename);
      else setImmediate(function work() { for (;;); });`,
    warning: /, worker 1\) has been blocked .* check phase, by a long callback: work\n.*stall\.js:3:/,
  },
  {
    name: 'a child is watched, and so is the line that waits for it',
    source: `
      if (process.argv[2]) setImmediate(function inChild() { for (;;); });
      else require('child_process').execFileSync(process.execPath, [__filename, 'child'], { stdio: 'inherit' });`,
    warning: /^(?=[^]*callback: inChild\n.*stall\.js:1:)(?=[^]*execFileSync .*\n.*stall\.js:2:)/,
  },
];

for (const { name, always, file = 'stall.js', source, warning, never } of stalls)
  for (const backend of someBackends())
    test(`${name} (${backend})`, { skip: Boolean(sanitizer) && !always }, async (t) => {
      const running = start(t, watched(backend, script(file, source)));
      await running.until('stderr', warning);
      if (never) assert.doesNotMatch(running.stderr, never);
    });

test('native code is reported while it lasts, and its line when it returns', async (t) => {
  const source = `setImmediate(function read() { require('fs').readFileSync(0, 'latin1'); for (;;); });`;
  const running = start(t, watched(backends[0], script('native.js', source)));
  await running.until('stderr', /in the check phase, by a call of native code/);
  running.stdin.end();
  await running.until('stderr', /at read \(\S+native\.js:1:/);
});

for (const backend of backends)
  test(`a C program's callback is named (${backend})`, async (t) => {
    const running = start(t, watched(backend, [testProgram('guards', 'stuck_program'), 'block']));
    await running.until('stderr', /stuck_program \(pid \d+\) has been blocked for .* in the check phase, by a long callback: block_for_ever \(/);
    assert.equal(await running.end('SIGTERM'), 'SIGTERM');
  });

function switchesOfWatchdogs(pid) {
  const read = (thread) => fs.readFileSync(`/proc/${pid}/task/${thread}/status`, 'utf8');
  const watchdogs = fs.readdirSync(`/proc/${pid}/task`).map(read).filter((status) => /^Name:\s+rondo-watchdog/.test(status));
  return watchdogs.map((status) => status.match(/ctxt_switches:.*/g)).join();
}

for (const backend of backends)
  test(`the watchdog of an idle process never wakes (${backend})`, async (t) => {
    const running = start(t, watched(backend, [testProgram('guards', 'stuck_program')]));
    await running.until('stdout', /ready/);
    // Ten thresholds without a wake-up. One that polled would never get there.
    for (let tries = 0, before; before !== switchesOfWatchdogs(running.pid); tries++) {
      assert.ok(tries < 20, 'the watchdog keeps waking');
      before = switchesOfWatchdogs(running.pid);
      await sleep(200);
    }
    assert.match(switchesOfWatchdogs(running.pid), /switches/);
  });

const stallAndExit = script('exit.js', `
  setTimeout(() => {
    for (const end = Date.now() + 100; Date.now() < end; ) debugger;
    console.log(Object.keys(require.cache).length, process.listenerCount('exit'));
    setImmediate(() => process.exit(7));
  }, 1);`);

test("a stall's end is told, and the output and the exit status stay the program's", () => {
  const { status, stdout, stderr } = rondo(watched(backends[0], stallAndExit));
  assert.match(stderr, /(went on after|was blocked for) \d/);
  assert.deepEqual([status, stdout], [7, rondo(['run', ...stallAndExit]).stdout]);
});

test('a closed stderr does no harm', { skip: Boolean(sanitizer) }, async (t) => {
  const running = start(t, watched(backends[0], stallAndExit));
  running.child.stderr.destroy();
  assert.equal(await running.end(), 7);
});
