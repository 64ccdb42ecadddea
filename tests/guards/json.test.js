'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { rondo } = require('../support/rondo');
const { script } = require('./running');

test('--json makes one line of each report, whatever is in the names', () => {
  const command = script('a "b"\\\t é.js', `
    const timer = setInterval(() => {}, 600000);
    process.on('SIGUSR2', () => clearInterval(timer));
    process.kill(process.pid, 'SIGUSR2');
    (async function main() { await new Promise(() => {}); })();`);
  const { status, stderr } = rondo(['run', '--json', '--why-alive', '--why-exit', '--stats', ...command]);
  const reports = stderr.trimEnd().split('\n').map((line) => JSON.parse(line));
  assert.deepEqual([status, reports.map((each) => each.rondo)], [0, ['why-alive', 'why-exit', 'stats']]);
  for (const { time, program, pid } of reports) {
    assert.equal(new Date(time).toISOString(), time);
    assert.deepEqual([program, typeof pid], ['node', 'number']);
  }
  const [{ alive }, { awaits }, stats] = reports;
  assert.deepEqual(alive, [{ count: 1, kind: 'timer', what: 'interval of 600000 ms', at: `${command[1]}:1` }]);
  assert.deepEqual(awaits, [{ count: 1, function: 'main', at: `${command[1]}:4` }]);
  assert.ok(stats.turns > 0 && stats.callbacks.poll > 0 && stats.busyMs > 0, stderr);
});
