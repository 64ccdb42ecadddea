'use strict';
// Drives the page that `rondo trace -o FILE.html` makes.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { sourceDir, testProgram } = require('../support/rondo.js');
const { inBrowser, pick, rowsOf, savedPage, shown, titleOf, tracePage, traceScript } = require('./browser.js');

const ORDER = `require('node:fs').stat(__filename, function onStat() {
  setTimeout(function timeout() {
    console.log('timeout');
  }, 0);
  setImmediate(function immediate() { console.log('immediate'); });
  Promise.resolve()
    .then(function first() { console.log('first'); })
    .then(function second() { console.log('second'); });
  process.nextTick(function tick() { console.log('tick'); });
});
console.log('main');
`;

// Title, place, what waits, marked lines, the last line of output, and the reason.
const LATER = 'check:immediate microtasks:first parked:second';
const ORDER_STEPS = [
  ['main code', 'main', 'poll:onStat', [1, 11], 'main', /main code runs first/],
  ['onStat', 'poll', `${LATER} ticks:tick timers:timeout`, [1, 2, 5, 7, 8, 9], 'main', /A file/],
  ['tick', 'ticks', `${LATER} timers:timeout`, [9], 'tick', /ticks go first.*1 microtask/],
  ['first', 'microtasks', 'check:immediate microtasks:second timers:timeout', [7], 'first', /tick/],
  ['second', 'microtasks', 'check:immediate timers:timeout', [8], 'second', /is next in/],
  ['immediate', 'check', 'timers:timeout', [5], 'immediate', /beats the timer every time/],
  ['timeout', 'timers', '', [2, 3], 'timeout', /^This 1\sms timer/],
  ['the end', 'exit', '', [], 'timeout', /Nothing is left.*code 0/],
];

// The page of the saved sample, whose times are fixed, with some of its `rondo` object replaced.
function samplePage(changes = {}, keeps = () => true) {
  const saved = JSON.parse(fs.readFileSync(path.join(sourceDir, 'tests/trace/sample.json')));
  saved.traceEvents = saved.traceEvents.filter(keeps);
  return savedPage({ ...saved, rondo: { ...saved.rondo, ...changes } });
}

// Whether poll sleeps in a real run depends on the machine's load.
async function nextCallback(page) {
  do await page.keyboard.press('ArrowRight');
  while ((await shown(page)).title === 'waits');
}

inBrowser('the page', (open) => {
  test('shows at each step what runs, why, what waits, the lines and the output', async (t) => {
    const page = await open(t, traceScript(ORDER));
    for (const [title, running, waiting, marked, written, reason] of ORDER_STEPS) {
      const now = await shown(page);
      assert.deepEqual(
        [now.title, now.running, now.waiting, now.marked, now.output.at(-1)],
        [title, running, waiting, marked, written],
      );
      assert.match(now.sentence, reason);
      await nextCallback(page);
    }
    await page.keyboard.press('Home');
    assert.deepEqual((await shown(page)).output, ['main']);
  });

  test('moves by mouse and keyboard', async (t) => {
    const page = await open(t, samplePage());
    const press = (key) => () => page.keyboard.press(key);
    const click = (selector, options) => () => page.click(selector, options);
    for (const [move, title] of [
      [click('#forward'), 'tick'],
      [press('Shift+ArrowRight'), 'onStat'],
      [click('[data-place=check] .chip'), 'soon'],
      [press('s'), 'onStat'],
      [click('#cause'), 'main code'],
      [press('End'), 'the end'],
      [press('ArrowLeft'), 'late'],
      [click('#written >> text=promise'), 'second'],
      [() => page.fill('#scrubber', '2'), 'first'],
      [click('#chart', { position: { x: 3, y: 20 } }), 'main code'],
      [() => pick(page, 'waits'), 'waits'],
    ]) {
      await move();
      assert.equal(await titleOf(page), title);
    }
    const { sentence, waiting } = await shown(page);
    assert.match(sentence, /next timer is 4\sms away, so poll sleeps until it is due/);
    assert.equal(waiting, 'timers:late', 'a cancelled timer no longer waits');

    await page.selectOption('#speed', '10');
    await page.click('#play');
    await page.waitForSelector('#title:text("the end")');
    assert.equal(await page.textContent('#play'), 'Play');

    await pick(page, 'tick');
    await page.check('#internals');
    await page.keyboard.press('ArrowRight');
    assert.equal(await titleOf(page), "afterWriteTick (Node's own)");
    await page.keyboard.press('i');
    assert.equal(await titleOf(page), 'first');
  });

  test("says so if poll waits for a timer that is not the program's", async (t) => {
    const page = await open(t, samplePage({}, ({ args }) => args?.kind !== 'timer'));
    await pick(page, 'waits');
    assert.match((await shown(page)).sentence, /next timer, one of Node's own, is 4\sms away/);
  });

  test('says what was left out, does without sources, and fits every width', async (t) => {
    const file = samplePage({ sources: {}, leftOut: ['The last 12 callbacks are missing.'] });
    const page = await open(t, file, { colorScheme: 'dark' });
    assert.equal(await page.innerText('#notice'), 'The last 12 callbacks are missing.');
    assert.equal(await page.isVisible('#source'), false);
    for (const width of [340, 700, 1000, 1100, 1260, 1920]) {
      await page.setViewportSize({ width, height: 720 });
      const spills = await page.$$eval('body, #story, #loop, #queues .place', (boxes) =>
        boxes
          .filter((box) => box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight)
          .map((box) => box.id || box.tagName),
      );
      assert.deepEqual(spills, [], `at ${width} pixels`);
    }
  });

  test('says once that a command started no loop', async (t) => {
    const page = await open(t, tracePage(['true']));
    assert.equal((await page.innerText('#notice')).match(/never started/g).length, 1);
  });

  test('keeps names, source and output as text', async (t) => {
    const text = '</script><!--<img src=x onerror=alert(1)>&amp;';
    const lines = [
      `const text = '${text}';`,
      'setImmediate({ [text]() { console.log(text); } }[text]);',
    ];
    const name = '<b>&.js';
    const file = tracePage([process.execPath, name, text], { [name]: lines.join('\r\n') });
    const page = await open(t, file);
    await nextCallback(page);
    const { title, output } = await shown(page);
    assert.deepEqual([title, output], [text, [text]]);
    assert.equal(await page.textContent('#lines .text'), lines[0]);
    assert.equal(await page.textContent('#site'), `${name}:2`);
    assert.ok((await page.textContent('#command')).endsWith(text));
    assert.equal(await page.locator('img, main b').count(), 0);
  });

  test('opens a trace that the first release saved', async (t) => {
    const saved = JSON.parse(fs.readFileSync(path.join(sourceDir, 'tests/trace/format-1.json')));
    const page = await open(t, savedPage(saved));
    await page.check('#internals');
    const callbacks = saved.traceEvents.filter(({ cat, tid }) => cat === 'callback' && tid === saved.traceEvents[0].tid);
    const rows = (await rowsOf(page, '#steps')).filter((row) => !/^(waits|the end)/.test(row));
    assert.equal(rows.length, callbacks.length);
    await page.click('#last');
    const written = saved.traceEvents.filter(({ cat }) => cat === 'output').map(({ args }) => args.text);
    assert.deepEqual((await shown(page)).output, written.join('').trimEnd().split('\n'));
  });

  test('lists what "+ more" stands for', async (t) => {
    const page = await open(t, traceScript(`for (let i = 0; i < 16; i++) setImmediate({ ['job' + i]() {} }['job' + i]);`));
    for (const [button, job] of [['#sequels .more', 'job9'], ['[data-place=check] .more', 'job15']]) {
      await page.click('#first', { force: true });
      assert.equal(await page.textContent(button), '+13 more');
      await page.click(button);
      assert.equal((await rowsOf(page, '#choices')).length, 16);
      await page.click(`#choices >> text=${job}`);
      assert.deepEqual([await titleOf(page), await page.isVisible('#chooser')], [job, false]);
    }
  });

  test('scrolls 3,000 lines as any page does, and brings a line into view on a phone', async (t) => {
    const lines = Array.from({ length: 3000 }, (_, i) => `// ${i}`);
    const page = await open(t, traceScript(`${lines.join('\n')}
      console.log(Array.from({ length: 3000 }, (_, i) => i).join('\\n'));
      setImmediate(function far() {});`), { viewport: { width: 1100, height: 760 } });
    assert.equal(await page.isVisible('#steps'), true);
    // The number of the row at the top of a list.
    const topOf = (list) =>
      page.$eval(list, (box) => {
        const row = [...box.children].find((each) => each.getBoundingClientRect().bottom > box.getBoundingClientRect().top);
        return Number(/\d+/.exec(row.querySelector('.text').textContent));
      });
    for (const list of ['#lines', '#written']) {
      const before = await topOf(list);
      await page.$eval(list, async (box) => {
        for (let i = 0; i < 4; i++) {
          box.scrollBy(0, -1500);
          await new Promise((resolve) => box.addEventListener('scroll', resolve, { once: true }));
        }
      });
      assert.equal(before - (await topOf(list)), (4 * 1500) / 20, list);
    }

    await pick(page, 'far');
    await page.setViewportSize({ width: 390, height: 700 });
    await page.click('#site');
    const [line, controls] = await Promise.all(['#lines .current', '#controls'].map((it) => page.locator(it).boundingBox()));
    assert(line.y >= 0 && line.y + line.height <= controls.y, `the line is at ${line.y}`);
  });

  test("explains why an ES module's promises go before its ticks", async (t) => {
    const text = 'process.nextTick(function a() {}); Promise.resolve().then(function b() {});';
    const page = await open(t, tracePage([process.execPath, 'm.mjs'], { 'm.mjs': text }));
    await pick(page, 'main code');
    assert.match((await shown(page)).sentence, /runs as a microtask/);
    await nextCallback(page);
    assert.match((await shown(page)).sentence, /ahead of 1 tick/);
  });

  test('says in which callback a program ended', async (t) => {
    const file = traceScript(`setTimeout(function never() {}, 60000);
      setImmediate(function quit() { process.exit(3); });`);
    const page = await open(t, file);
    await page.keyboard.press('End');
    const { sentence, waiting } = await shown(page);
    assert.match(sentence, /ends inside “quit”.*code 3/);
    assert.equal(waiting, 'timers:never');
  });

  test('shows a C program', async (t) => {
    const page = await open(t, tracePage([testProgram('viewer', 'sleeper_program')]));
    assert.equal((await shown(page)).waiting, 'ticks:on_tick timers:on_timer');
    for (const title of ['on_tick', 'on_timer', 'the end']) {
      await nextCallback(page);
      assert.equal(await titleOf(page), title);
    }
  });

  test('holds 100,000 callbacks in a few elements', async (t) => {
    const file = traceScript(`for (let i = 1; i <= 100000; i++)
      setImmediate(function each() { if (i % 100 === 0) console.log(i); });`);
    const page = await open(t, file);
    assert.equal(await page.textContent('[data-place=check] .more'), '+99,997 more');
    await page.fill('#scrubber', '50000');
    const { title, position, output } = await shown(page);
    assert.deepEqual([title, position, output.at(-1)], ['each', 'Step 50,001 of 100,002', '50000']);
    assert.equal(await page.textContent('[data-place=check] .more'), '+49,998 more');
    assert.ok((await page.locator('*').count()) < 2000);

    await page.$eval('#steps', (list) => (list.scrollTop = list.scrollHeight));
    await page.waitForSelector('#step-100001', { state: 'attached' });
  });
});
