'use strict';
// The page of a service: following a request, and finding the slow callbacks.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { before, test } = require('node:test');
const { sourceDir } = require('../support/rondo.js');
const { inBrowser, pick, rowsOf, shown, titleOf, traceScript } = require('./browser.js');

const SOURCE = fs.readFileSync(path.join(sourceDir, 'tests/trace/service_program.js'), 'utf8');

function milliseconds(text) {
  const [, value, unit] = /([\d.]+)\s(µs|ms|s)/.exec(text);
  return value * { µs: 1e-3, ms: 1, s: 1e3 }[unit];
}

inBrowser('the page of a service', (open) => {
  let file;
  before(() => (file = traceScript(SOURCE)));

  async function follow(page, order) {
    await page.click('#requests-tab');
    await page.click(`#requests >> text="GET /orders/${order}"`);
  }

  test('lists the requests, and one of them filters the steps and shows where its time went', async (t) => {
    const page = await open(t, file);
    await page.click('#requests-tab');
    assert.equal((await rowsOf(page, '#requests')).length, 10);
    await page.fill('#search', '404');
    assert.match((await rowsOf(page, '#requests')).join(), /^GET \/orders\/5 404 [\d.]+\sm?s$/);
    await page.fill('#search', '');

    await follow(page, 3);
    const shares = await page.locator('.share').allTextContents();
    assert.match(shares.join(), /running,.*waiting for I\/O,.*waiting for the loop$/);
    assert(milliseconds(shares[0]) >= 150);
    const names = (await rowsOf(page, '#steps')).map((row) => row.split(' ')[0]);
    assert.deepEqual(names.filter((name) => /handle|onRead|answer/.test(name)), ['handle', 'handle', 'onRead', 'answer']);
    assert.match((await shown(page)).sentence, /request GET \/orders\/3 has come in/);
    await page.click('#answer');
    assert.equal((await shown(page)).output.at(-1), 'answered 3');

    await page.reload();
    await page.click('#all-steps');
    assert.equal(await page.isVisible('#request'), false);
    assert.equal(await page.textContent('#follow'), 'Follow GET /orders/3');
  });

  test('leads from a slow callback forwards to its answer', async (t) => {
    const page = await open(t, file);
    await follow(page, 3);
    await page.keyboard.press('l');
    await page.click('#all-steps');
    await page.click('#sequels >> text=onRead');
    await page.keyboard.press('n');
    assert.equal(await titleOf(page), 'answer');
    await page.keyboard.press('n');
    assert.equal((await shown(page)).output.at(-1), 'answered 3');
  });

  test('says how long an await took, and what it waited for', async (t) => {
    const page = await open(t, file);
    await follow(page, 7);
    await pick(page, `app.js:${SOURCE.split('\n').findIndex((line) => line.includes('await query')) + 1}`);
    const { sentence } = await shown(page);
    assert.match(sentence, /^After .* of waiting for a TCP socket \(127\.0\.0\.1:\d+\)/);
    assert(milliseconds(sentence) >= 350);
  });

  test('has durations in the list of steps, which sorts and searches', async (t) => {
    const page = await open(t, file);
    await page.selectOption('#sort', 'slowest');
    const times = (await page.locator('#steps .time').allTextContents()).map(milliseconds);
    assert(times[0] >= 150 && times.length > 10);
    assert.deepEqual(times, times.toSorted((one, other) => other - one));
    await page.click('#title');
    await page.keyboard.press('l');
    await page.keyboard.press('l');
    assert.equal(await page.getAttribute('#steps .current', 'id'), 'step-1');

    await page.keyboard.press('/');
    await page.keyboard.type('ONREAD poll');
    assert.deepEqual((await rowsOf(page, '#steps')).map((row) => row.split(' ')[0]), Array(10).fill('onRead'));
    await page.keyboard.press('Enter');
    assert.equal(await titleOf(page), 'onRead');
  });
});
