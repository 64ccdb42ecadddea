'use strict';
// Opens pages that `rondo trace` made, and reads what they show. The browser is the Chromium on PATH,
// or with RONDO_TEST_BROWSER=firefox the Firefox.
/* global document */

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { after, before, describe } = require('node:test');
const { pathToFileURL } = require('node:url');
const { rondo, sanitizer, tempDir } = require('../support/rondo.js');
const { launch } = require('./launch.js');

const root = tempDir();
const newDirectory = () => fs.mkdtempSync(path.join(root, 'page-'));

// Traces a command in a directory that holds `files`, and gives the page's path.
function tracePage(command, files = {}, options = {}) {
  const cwd = newDirectory();
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(cwd, name), text);
  const { stderr } = rondo(['trace', '-o', 'page.html', '--', ...command], { cwd, ...options });
  const file = path.join(cwd, 'page.html');
  assert.ok(fs.existsSync(file), stderr);
  return file;
}

const traceScript = (text, options) => tracePage([process.execPath, 'app.js'], { 'app.js': text }, options);

// The page of a saved trace, which is given as an object.
function savedPage(saved) {
  const cwd = newDirectory();
  fs.writeFileSync(path.join(cwd, 'trace.json'), JSON.stringify(saved));
  const { status, stderr } = rondo(['trace', '-o', 'page.html', '--from', 'trace.json'], { cwd });
  assert.equal(status, 0, stderr);
  return path.join(cwd, 'page.html');
}

// The test fails if the page reports an error or asks for anything but itself.
async function open(t, browser, file, options = {}) {
  const viewport = { width: 1360, height: 820 };
  const page = await browser.newPage({ viewport, reducedMotion: 'reduce', ...options });
  const url = pathToFileURL(file).href;
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on('request', (request) => request.url().split('#')[0] !== url && faults.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url, { timeout: 90_000 });
  await page.waitForSelector('#loading', { state: 'detached', timeout: 90_000 });
  return page;
}

function shown(page) {
  return page.evaluate(() => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const texts = (selector) => all(selector).map((element) => element.textContent);
    const waiting = all('.chip:not(.running) .name').map(
      (name) => `${name.closest('.place').dataset.place}:${name.textContent}`,
    );
    return {
      where: texts('#where')[0],
      title: texts('#title')[0],
      sentence: texts('#sentence')[0],
      position: texts('#position')[0],
      running: all('.place.current').map((box) => box.dataset.place)[0],
      waiting: waiting.sort().join(' '),
      marked: texts('#lines .current .number').map(Number),
      output: texts('#written .text'),
    };
  });
}

const titleOf = (page) => page.textContent('#title');
const pick = (page, name) => page.locator('#steps > div', { hasText: name }).first().click();
const rowsOf = (page, list) =>
  page.$$eval(`${list} > div`, (rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent).join(' ').trim()));

// A suite whose tests share a browser. `body` gets `open(t, file, options)`.
function inBrowser(name, body, browserName = process.env.RONDO_TEST_BROWSER ?? 'chromium') {
  describe(name, { skip: sanitizer !== '' && 'the plain build tests it' }, () => {
    let browser;
    before(async () => (browser = await launch(browserName)));
    after(() => browser.close());
    body((t, file, options) => open(t, browser, file, options));
  });
}

module.exports = { inBrowser, pick, rowsOf, savedPage, shown, titleOf, tracePage, traceScript };
