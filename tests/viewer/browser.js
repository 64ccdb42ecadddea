'use strict';
// Opens pages that `rondo trace` made in the Chromium on PATH, and reads what they show.
/* global document */

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { chromium } = require('playwright-core');
const { rondo, tempDir } = require('../support/rondo.js');

const root = tempDir();
const newDirectory = () => fs.mkdtempSync(path.join(root, 'page-'));

function launch() {
  const executablePath = process.env.PATH.split(path.delimiter)
    .map((directory) => path.join(directory, 'chromium'))
    .find((file) => fs.existsSync(file));
  assert.ok(executablePath, 'chromium is not on PATH; `make test` installs it');
  return chromium.launch({ executablePath, args: ['--disable-gpu'] });
}

// Traces a command in a directory that holds `files`, and gives the page's path.
function tracePage(command, files = {}) {
  const cwd = newDirectory();
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(cwd, name), text);
  const { stderr } = rondo(['trace', '-o', 'page.html', '--', ...command], { cwd });
  const file = path.join(cwd, 'page.html');
  assert.ok(fs.existsSync(file), stderr);
  return file;
}

const traceScript = (text) => tracePage([process.execPath, 'app.js'], { 'app.js': text });

// The test fails if the page reports an error or asks for anything but itself.
async function open(t, browser, file, options = {}) {
  const viewport = { width: 1360, height: 820 };
  const page = await browser.newPage({ viewport, reducedMotion: 'reduce', ...options });
  const url = pathToFileURL(file).href;
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on('request', (request) => request.url() !== url && faults.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url, { timeout: 90_000 });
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

module.exports = { launch, newDirectory, open, shown, tracePage, traceScript };
