'use strict';
// The page of a million callbacks, with default flags. `make test-browsers` runs this, and
// bench/page.js measures how quick such a page is.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { test } = require('node:test');
const { inBrowser, shown, traceScript } = require('./browser.js');

inBrowser('a million callbacks', (open) => {
  test('are all in a page of under 30 MB', async (t) => {
    const file = traceScript('let left = 1e6; (function each() { if (left--) setImmediate(each); })();', { timeout: 600_000 });
    const { size } = fs.statSync(file);
    assert(size < 30e6, `${size} bytes`);
    const page = await open(t, file);
    assert.equal(await page.isVisible('#notice'), false);
    await page.fill('#scrubber', '500000');
    await page.click('#forward');
    const { position, title } = await shown(page);
    assert.match(position, /^Step 500,002 of 1,000,0\d\d$/);
    assert.equal(title, 'each');
    assert.equal(await page.getAttribute('#steps .current', 'id'), 'step-500001');
  });
});
