'use strict';
// Tracing keeps the order of the programs in tests/orders, and puts each line of their output in
// the phase or queue that wrote it.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');

const observed = require('../orders/observed.json');
const { run } = require('../support/rondo');
const { node, trace, traceScript } = require('./traces');

const orders = path.join(__dirname, '../orders');

// The first pattern that matches a line says where it was written.
const PLACES = [
  [/^(main|executor|busy-done|miss-returned|before-exit|unhandled-lost)$/, 'main'],
  [/^(tick|hit-callback|ECONNREFUSED|server-closed|connect-returned)/, 'tick'],
  [/^(reaction|microtask|adopted|step|all|finally|after-finally|caught)/, 'microtask'],
  [/^(timer|beat|late)/, 'timers'],
  [/^(immediate|next-turn|both-got|revived|link)/, 'check'],
  [/^exit$/, 'main', 'poll'],
  [/^close$/, 'close', 'poll'],
  [/^/, 'poll'],
];

const words = (text) => text.trim().split('\n').join(' ');

for (const [file, seen] of Object.entries(observed)) {
  test(`${file} keeps a legal order, and its trace tells it`, () => {
    // The 200,000 ticks would only make a large file.
    const source = fs.readFileSync(path.join(orders, file), 'utf8').replace('200000', '2000');
    const { status, stdout, stderr, callbacks, byId, about } = traceScript(source, { name: file });
    assert.deepEqual({ status, stderr, leftOut: about.leftOut }, { status: 0, stderr: '', leftOut: [] });
    const sorted = (order) => order.split(' ').sort().join(' ');
    if (file.startsWith('fixed-')) assert.deepEqual([words(stdout)], Object.keys(seen));
    else assert.equal(sorted(words(stdout)), sorted(Object.keys(seen)[0]));

    assert.equal(callbacks.map((callback) => callback.output).join(''), stdout);
    for (const { output, queue, phase, at, parent } of callbacks.slice(1)) {
      assert.match(at, new RegExp(`^${file}:\\d+$`));
      assert(!byId.get(parent).internal, `the program's own code scheduled ${at}`);
      for (const line of output.split('\n').filter(Boolean)) {
        const [, ...places] = PLACES.find(([pattern]) => pattern.test(line));
        assert(places.includes(queue ?? phase), `${line} was written in ${queue ?? phase}`);
      }
    }
  });
}

for (const name of ['main-then-queues', 'tick-from-microtask', 'inside-poll', 'promise-adoption']) {
  test(`as an ES module, fixed-${name}.js prints what it does on stock Node`, () => {
    const source = fs
      .readFileSync(path.join(orders, `fixed-${name}.js`), 'utf8')
      .replace(/^.*/, "import fs from 'node:fs';")
      .replace("require('fs').stat(__filename", "fs.stat('.'");
    const { stdout, callbacks, file } = traceScript(source, { name: `${name}.mjs` });
    assert.equal(stdout, run(node, [path.join(path.dirname(file), `${name}.mjs`)]).stdout);
    assert.equal(callbacks.map((callback) => callback.output).join(''), stdout);
    assert.deepEqual(callbacks.filter(({ kind }) => kind === 'main'), [callbacks[0]]);
    for (const { at } of callbacks.slice(1)) assert.match(at, new RegExp(`^${name}.mjs:\\d+$`));
  });
}

test('the example has a callback in each phase that it names', () => {
  const { callbacks } = trace([node, path.join(__dirname, '../../examples/phases.js')]);
  for (const { output, queue, phase } of callbacks.filter((callback) => callback.output)) {
    const said = output.split(' ')[0].replace('exit', 'main');
    assert([queue, phase].includes(said), `${output} ran in ${phase}`);
  }
});
