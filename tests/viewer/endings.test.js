'use strict';
// What the page says of errors, tracks, races, timers and output.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { inBrowser, pick, savedPage, shown, titleOf, traceScript } = require('./browser.js');

const TRACKS = `const { Worker, isMainThread, workerData } = require('worker_threads');
const { spawnSync } = require('child_process');
if (workerData === 'beta') setImmediate(function fail() { throw new TypeError('in beta'); });
else if (!isMainThread) setImmediate(function one() { setImmediate(function two() {}); });
else {
  for (const name of ['alpha', 'beta', 'gamma']) new Worker(__filename, { name, workerData: name }).on('error', () => {});
  for (const code of ['process.exitCode = 3', 'Promise.reject(new RangeError("nobody"))', 'let x = ;'])
    spawnSync(process.execPath, ['-e', code]);
}`;

// A saved trace of one track, from [cat, name, milliseconds, args]. A callback runs for 0.1 ms.
function pageOf(...rows) {
  const traceEvents = rows.map(([cat, name, at, args]) => ({
    ...{ cat, name, args, pid: 1, tid: 1, ts: at * 1000 },
    ...(cat === 'callback' ? { ph: 'X', dur: 100 } : { ph: 'i' }),
  }));
  return savedPage({ traceEvents, rondo: { format: 1, command: ['node'], sources: {}, leftOut: [] } });
}

const MAIN = ['callback', 'main', 0, { id: 1, turn: 0, phase: 'main', kind: 'main' }];
const timer = (id, at, parent, delay = 1000) => ['schedule', 'timer', at, { id, parent, kind: 'timer', queue: 'timers', delay }];
const immediate = (id, at, parent) => ['schedule', 'immediate', at, { id, parent, kind: 'immediate', queue: 'check' }];
const runs = (id, at, turn, phase, schedule) => ['callback', 'f', at, { id, turn, phase, schedule, parent: 1, kind: phase === 'check' ? 'immediate' : 'timer' }];

inBrowser('the page', (open) => {
  let tracks;
  const openTracks = (t) => open(t, (tracks ??= traceScript(TRACKS)));
  async function choose(page, text) {
    const labels = await page.locator('#track option').allTextContents();
    await page.selectOption('#track', { index: labels.findIndex((label) => label.includes(text)) });
  }

  async function lastSentence(t, ...rows) {
    const page = await open(t, pageOf(MAIN, ...rows));
    await page.keyboard.press('End');
    await page.keyboard.press('ArrowLeft');
    return (await shown(page)).sentence;
  }

  test('shows an error with its stack, and how each track ended', async (t) => {
    const page = await openTracks(t);
    await page.click('#failures >> text=TypeError: in beta');
    assert.deepEqual([await titleOf(page), (await shown(page)).marked], ['fail', [3]]);
    for (const [track, sentence, error] of [
      ['beta', /an error that nothing caught.*worker exited with code 1/, /^TypeError: in beta\n +at .*app\.js:3/],
      ['alpha', /worker exited with code 0/, /^$/],
      ['exitCode', /process exited with code 3/, /^$/],
      ['reject', /an error that nothing caught.*code 1/, /^RangeError: nobody\n +at /],
      ['let x', /an error that nothing caught.*code 1/, /let x = ;[^]*SyntaxError/],
    ]) {
      await choose(page, track);
      await page.click('#last');
      assert.match((await shown(page)).sentence, sentence);
      assert.match(await page.textContent('#error'), error);
    }
  });

  test('names workers, steps on in the chosen track, and comes back to the same place', async (t) => {
    const page = await openTracks(t);
    const labels = await page.locator('#track option').allTextContents();
    assert.deepEqual(
      labels.filter((label) => label.startsWith('worker')).map((label) => label.split(' (')[0]).sort(),
      ['alpha', 'beta', 'gamma'].map((name) => `worker “${name}” app.js`),
    );
    await page.focus('#track');
    await choose(page, 'gamma');
    await page.keyboard.press('ArrowRight');
    const place = async () => {
      await page.waitForSelector('#loading', { state: 'detached' });
      const track = await page.$eval('#track', (menu) => menu.value.split(' ')[1]);
      return [track, await titleOf(page), (await shown(page)).position.split(' of')[0]];
    };
    const before = await place();
    assert.deepEqual([before[0], before[2]], ['“gamma”', 'Step 2']);
    await page.reload();
    assert.deepEqual(await place(), before);
    await page.goto('about:blank');
    await page.evaluate(() => void setTimeout(() => globalThis.history.back()));
    await page.waitForSelector('#title');
    assert.deepEqual(await place(), before);
  });

  test('speaks of a race only between a timer and an immediate that the main code set', async (t) => {
    const RACE = /wins|beats/;
    assert.match(await lastSentence(t, timer(1, 0, 1), immediate(2, 0, 1), runs(2, 0.5, 1, 'check', 2)), RACE);
    assert.match(await lastSentence(t, timer(1, 0, 1), immediate(2, 0, 1), runs(2, 2, 0, 'timers', 1)), RACE);
    const setsTimer = [immediate(1, 0, 1), immediate(2, 0, 1), runs(2, 1, 1, 'check', 1), timer(3, 1, 2), runs(3, 1.2, 1, 'check', 2)];
    assert.doesNotMatch(await lastSentence(t, ...setsTimer), RACE);
    const setsImmediate = [timer(1, 0, 1), timer(2, 0, 1), runs(2, 1, 0, 'timers', 1), immediate(3, 1, 2), runs(3, 1.2, 0, 'timers', 2)];
    assert.doesNotMatch(await lastSentence(t, ...setsImmediate), RACE);
  });

  test('counts a timer from its refresh', async (t) => {
    const refreshed = [timer(1, 0, 1, 100_000), timer(2, 0, 1, 80_000), runs(2, 80, 1, 'timers', 2), ['restart', 'restart', 80, { schedule: 1 }]];
    assert.match(await lastSentence(t, ...refreshed, runs(3, 181, 2, 'timers', 1)), /^This 100\sms timer is due/);
    assert.match(await lastSentence(t, ...refreshed, runs(3, 200, 2, 'timers', 1)), /fires 20\sms late/);
  });

  test("opens at the project's first line behind a loader, and leads from it into a package", async (t) => {
    const places = { at: 'node_modules/@db/pool/index.js:2', projectAt: 'app.ts:7' };
    const loader = ['schedule', 'load', 0, { id: 1, parent: 1, kind: 'immediate', queue: 'check', at: 'node_modules/tsx/index.js:1' }];
    const query = ['schedule', 'query', 1, { id: 2, parent: 2, kind: 'immediate', queue: 'check', ...places }];
    const answer = ['callback', 'query', 2, { id: 3, turn: 2, phase: 'check', kind: 'immediate', schedule: 2, parent: 2, ...places }];
    const page = await open(t, pageOf(MAIN, loader, runs(2, 1, 1, 'check', 1), query, answer));
    assert.match((await shown(page)).position, /^Step 2 /);
    await page.keyboard.press('n');
    assert.match(await page.textContent('#facts'), /at app\.ts:7 via @db\/pool$/);
  });

  test('shows output as a terminal does, and notes that of a child that is not Node', async (t) => {
    const page = await open(t, traceScript(String.raw`const write = (text) => process.stdout.write(text);
      write(Buffer.from('€').subarray(0, 1)); write(Buffer.from('€\n').subarray(1));
      write('longer\rab\r\n'); write('gone\x1b[2K\x1b[1G\x1b['); write('31mred\x1b[0m\bD\n');
      write('10%');
      setImmediate(function later() {
        write('\r50%\n');
        require('child_process').execSync('echo hello', { stdio: 'inherit' });
      });`));
    assert.deepEqual((await shown(page)).output, ['€', 'abnger', 'reD', '10%']);
    await pick(page, 'later');
    const { output } = await shown(page);
    assert.equal(output[3], '50%');
    assert.match(output[4], /“echo hello” is not in the trace/);
  });
});
