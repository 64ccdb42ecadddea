'use strict';
// The page of a million callbacks, with default flags. `make test-browsers` runs this. The times
// are reported and not judged, since they depend on what else the machine does.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { test } = require('node:test');
const { inBrowser, shown, traceScript } = require('./browser.js');

const PROGRAMS = {
  'that wait at once': 'for (let i = 0; i < 1e6; i++) setImmediate(function each() {});',
  'with a turn each': 'let left = 1e6; (function each() { if (left--) setImmediate(each); })();',
  'that await and print': '(async function each() { for (let i = 1; i <= 1e6; i++) { await null; if (i % 10 === 0) console.log(i); } })();',
};

inBrowser('a million callbacks', (open) => {
  for (const [how, source] of Object.entries(PROGRAMS))
    test(`${how} are all in a page of under 30 MB`, async (t) => {
      const file = traceScript(source, { timeout: 600_000, stdio: 'ignore' });
      const { size } = fs.statSync(file);
      assert(size < 30e6, `${size} bytes`);
      const page = await open(t, file);
      const opened = await page.evaluate(() => performance.now());
      assert.equal(await page.isVisible('#notice'), false);
      await page.fill('#scrubber', '500000');
      assert.match((await shown(page)).position, /^Step 500,001 of 1,000,0\d\d$/);
      const step = await page.$eval('#forward', (button) => {
        const start = performance.now();
        for (let i = 0; i < 20; i++) button.click();
        return (performance.now() - start) / 20;
      });
      assert.equal((await shown(page)).title, 'each');
      assert.equal(await page.getAttribute('#steps .current', 'id'), 'step-500020');
      t.diagnostic(`${(size / 1e6).toFixed(1)} MB, open after ${opened.toFixed()} ms, ${step.toFixed()} ms a step`);
    });
});
