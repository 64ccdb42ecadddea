'use strict';
// How the page and the terminal show a file of the flight recorder.

const assert = require('node:assert/strict');
const path = require('node:path');
const { test } = require('node:test');
const { rondo } = require('../support/rondo.js');
const { inBrowser, pick, savedPage, shown } = require('./browser.js');

// Times are milliseconds.
const event = (cat, name, at, time, args = {}) => ({
  ...{ cat, name, args, pid: 1, tid: 1, ts: at * 1000 },
  ...(time ? { ph: 'X', dur: time * 1000 } : { ph: 'i' }),
});
const sample = (at, covers, top) =>
  event('sample', 'sample', at, 0, { callback: 2, covers: covers * 1000, request: 'GET /report', stack: [top, 'handle (/srv/app.ts:9:3)'] });

const FLIGHT = {
  traceEvents: [
    event('callback', 'timer', 0, 1, { id: 1, turn: 7, phase: 'timers', kind: 'timer' }),
    event('wait', 'wait', 1, 900, { turn: 8, why: 'timer', woke: 'io' }),
    event('callback', 'handle', 901, 400, { id: 2, turn: 8, phase: 'poll', kind: 'tcp', unfinished: true }),
    sample(1000, 100, 'parse (/srv/app.ts:2:1)'),
    event('gc', 'minor collection', 1010, 20),
    event('gc', 'major collection', 1050, 30),
    sample(1150, 150, 'hash (/srv/app.ts:5:1)'),
    sample(1300, 150, 'hash (/srv/app.ts:5:20)'),
  ],
  rondo: { format: 1, command: ['node'], sources: {}, leftOut: [], recorded: { reason: 'stall', text: 'Saved on a stall. The longest:\n  hash' } },
};

inBrowser('a flight recording', (open) => {
  test('opens at its longest callback, with its stacks and collections', async (t) => {
    const file = savedPage(FLIGHT);
    const page = await open(t, file);
    assert.equal((await shown(page)).title, 'handle');
    assert.match(await page.textContent('#notice'), /^Saved on a stall\. It holds no/);
    assert.deepEqual((await page.innerText('#samples')).replaceAll('\u00a0', ' ').split(/\n+/), [
      '50 ms of this callback went to 2 garbage collections',
      '300 ms in hash (/srv/app.ts:5), for GET /report',
      'handle (/srv/app.ts:9)',
      '100 ms in parse (/srv/app.ts:2), for GET /report',
    ]);
    assert.match(await page.textContent('#facts'), /ran 400\sms, and was still running/);
    await pick(page, 'waits');
    assert.match((await shown(page)).sentence, /sleeps for 900\sms, until I\/O arrives/);
    assert.equal(await page.isVisible('#samples'), false);

    const { stdout } = rondo(['trace', '--from', path.join(path.dirname(file), 'trace.json')]);
    assert.match(stdout, /waited 900\.0 ms for I\/O\n.* handle .*\(the recording ends here\)\n +50\.0 ms in 2 garbage collections\n/);
    assert.match(stdout, /\ngarbage +2 collections, 50\.0 ms in all, 30\.0 ms at most\n\nSaved on a stall\. The longest:\n {2}hash\n$/);
  });
});
