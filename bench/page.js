#!/usr/bin/env node
'use strict';
// Measures the trace's page for a million callbacks, made with default flags: its size, how long it
// takes to open, and how long a step takes. docs/tracing.md has the figures.
//
// usage: bench/page.js [chromium] [firefox] [PROGRAM...]
/* global document, requestAnimationFrame */

const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { launch } = require('../tests/viewer/launch');

const CALLBACKS = 1e6;
const BROWSERS = ['chromium', 'firefox'];
const OPENINGS = 3;
const GOALS = { MB: 30, 'open ms': 5000, 'step ms': 100 };

/** @type {Record<string, string>} */
const PROGRAMS = {
  'at-once': `for (let i = 0; i < ${CALLBACKS}; i++) setImmediate(function each() {});`,
  turns: `let left = ${CALLBACKS}; (function each() { if (left--) setImmediate(each); })();`,
  awaits: `(async () => { for (let i = 1; i <= ${CALLBACKS}; i++) { await null; if (i % 10 === 0) console.log(i); } })();`,
  // A request takes a good 25 callbacks, with those of its client and Node's own.
  requests: `const http = require('http');
    const server = http.createServer(async (request, response) => response.end(await request.url));
    server.keepAliveTimeout = 600_000;
    const agent = new http.Agent({ keepAlive: true });
    let left = ${CALLBACKS / 25};
    server.listen(0, '127.0.0.1', async () => {
      const ask = (done) => http.get({ ...server.address(), host: '127.0.0.1', path: '/orders/' + left, agent }, (it) => it.resume().on('end', done));
      await Promise.all(Array.from({ length: 20 }, async () => { while (left-- > 0) await new Promise(ask); }));
      agent.destroy();
      server.close();
    });`,
};

/** @param {number[]} values */
const median = (values) => values.sort((one, other) => one - other)[values.length >> 1];

/**
 * Runs in the page, with no callback folded. Gives the milliseconds from each press of "Next" to the
 * end of its layout, at five points of the trace.
 */
async function timeSteps() {
  /** @type {(id: string) => HTMLInputElement} */
  const control = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
  control('internals').click();
  const steps = Number(control('scrubber').max);
  const times = [];
  for (const share of [0, 0.25, 0.5, 0.75, 0.99]) {
    control('scrubber').valueAsNumber = Math.floor(share * steps);
    control('scrubber').dispatchEvent(new Event('input'));
    for (let i = 0; i < 6; i++) {
      await new Promise(requestAnimationFrame);
      const start = performance.now();
      control('forward').click();
      document.body.getBoundingClientRect();
      times.push(performance.now() - start);
    }
  }
  return { steps, times };
}

/**
 * @param {import('playwright-core').Browser} browser
 * @param {string} file
 */
async function measure(browser, file) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  const openings = [];
  for (let i = 0; i < OPENINGS; i++) {
    await page.goto('about:blank');
    await page.goto(pathToFileURL(file).href);
    await page.waitForSelector('#steps .current');
    openings.push(await page.evaluate(() => performance.now()));
  }
  assert.equal(await page.textContent('#notice'), '', 'the page holds the whole trace');
  const { steps, times } = await page.evaluate(timeSteps);
  assert(steps >= CALLBACKS, `the page has only ${steps} steps`);
  await page.close();
  const figures = { MB: fs.statSync(file).size / 1e6, 'open ms': median(openings), 'step ms': median(times) };
  const missed = Object.entries(GOALS).filter(([name, goal]) => Reflect.get(figures, name) > goal);
  const shown = Object.entries({ ...figures, 'slowest step ms': Math.max(...times) });
  const texts = shown.map(([name, value]) => `${name} ${value.toFixed(name === 'MB' ? 1 : 0)}`);
  return [`steps ${steps}`, ...texts, ...missed.map(([name, goal]) => `MISSED: ${name} over ${goal}`)].join(', ');
}

/** @param {string[]} words */
async function main(words) {
  const known = [...BROWSERS, ...Object.keys(PROGRAMS)];
  for (const word of words) assert(known.includes(word), `'${word}' is none of: ${known.join(' ')}`);
  /** @param {string[]} all */
  const chosen = (all) => (all.some((each) => words.includes(each)) ? all.filter((each) => words.includes(each)) : all);
  const rondo = path.resolve(process.env.RONDO_BUILD_DIR ?? 'build', 'rondo');
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'rondo-page-'));
  process.on('exit', () => fs.rmSync(cwd, { recursive: true }));
  for (const program of chosen(Object.keys(PROGRAMS))) {
    fs.writeFileSync(path.join(cwd, 'app.js'), PROGRAMS[program]);
    const start = performance.now();
    execFileSync(rondo, ['trace', '-o', 'page.html', '--', process.execPath, 'app.js'], { cwd, stdio: ['ignore', 'ignore', 'inherit'] });
    console.log(`${program}: traced and written in ${((performance.now() - start) / 1000).toFixed(1)} s`);
    for (const name of chosen(BROWSERS)) {
      const browser = await launch(name);
      try {
        console.log(`  ${name}: ${await measure(browser, path.join(cwd, 'page.html'))}`);
      } finally {
        await browser.close();
      }
    }
  }
}

main(process.argv.slice(2)).catch((error) => {
  console.error(`bench/page.js: ${error.message}`);
  process.exitCode = 1;
});
