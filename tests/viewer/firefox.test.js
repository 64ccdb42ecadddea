'use strict';
// One visit in Firefox, to the parts of the page in which browsers differ most. Firefox is slow to
// drive, so only `make test-browsers` runs the other tests in it.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { inBrowser, rowsOf, shown, titleOf, traceScript } = require('./browser.js');

const PROGRAM = `const http = require('http');
const server = http.createServer(function handle(request, response) {
  for (let i = 0; i < 5; i++) setImmediate({ ['job' + i]() { if (i === 4) response.end(); } }['job' + i]);
});
server.listen(0, '127.0.0.1', () => http.get('http://127.0.0.1:' + server.address().port + '/a', function fail() {
  console.log(Array.from({ length: 3000 }, (_, i) => i + ' €').join('\\n'));
  setImmediate(() => { throw new TypeError('oh'); });
}));`;

inBrowser('the page in Firefox', (open) => {
  test('shows an error, scrolls, follows a request, and keeps its place when reloaded', async (t) => {
    const page = await open(t, traceScript(PROGRAM), { viewport: { width: 1100, height: 760 } });
    await page.click('#failures .link');
    assert.match(await page.textContent('#error'), /^TypeError: oh/);
    assert.deepEqual((await shown(page)).marked, [7]);
    await page.$eval('#written', (box) => box.scrollTo(0, 1000 * 20));
    await page.waitForSelector('#written >> text="1000 €"');

    await page.click('#requests-tab');
    assert.match((await rowsOf(page, '#requests')).join(), /^GET \/a 200 /);
    await page.click('#requests >> text="GET /a"');
    await page.click('#sequels .more');
    await page.click('#choices >> text=job3');
    await page.keyboard.press('ArrowRight');
    await page.reload();
    await page.waitForSelector('#request');
    assert.equal(await titleOf(page), 'job4');
  });
}, 'firefox');
