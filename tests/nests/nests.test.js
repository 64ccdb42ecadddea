'use strict';

const assert = require('node:assert/strict');
const { describe, it } = require('node:test');

const { backends } = require('../support/rondo');
const { checkC, checkNode, checkNodeOnRondo, programsFrom } = require('./compare');

const programs = programsFrom(0, 300);

// The programs mostly wait for timers, so all can run at once.
describe('random nests of callbacks', { concurrency: true }, () => {
  it('keep the rules on stock Node, and reach every kind of callback', async () => {
    const { logs, faults } = await checkNode(programs);
    assert.deepEqual(faults, []);
    const text = logs.flatMap((log) => log.map(({ event }) => event)).join('\n');
    const kinds = 'tick microtask fulfilled rejected finally unhandled cycle [+ [- read again cancel';
    for (const kind of kinds.split(' ')) assert.ok(text.includes(kind), `no "${kind}"`);
  });

  for (const backend of backends) {
    it(`run through the C API as on Node, with ${backend}`, async () => {
      assert.deepEqual((await checkC(programs, backend)).faults, []);
    });

    it(`run under \`rondo run\` as on stock Node, with ${backend}`, async () => {
      assert.deepEqual((await checkNodeOnRondo(programs.slice(0, 100), backend)).faults, []);
    });
  }

  it('show it when the checkpoint comes only once per phase', async () => {
    const { faults } = await checkC(programs.slice(0, 100), 'epoll', ['--checkpoint-per-phase']);
    assert.ok(faults.length >= 30, `only ${faults.length} of 100 programs show it`);
  });
});
