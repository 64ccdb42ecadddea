'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, it } = require('node:test');

const observed = require('../orders/observed.json');
const { backends, buildDir, run, sourceDir, tempDir } = require('../support/rondo');

const program = path.join(buildDir, 'examples/quickjs');
const skip = !fs.existsSync(program) && 'QuickJS was not found; build the target get-quickjs';

// Those that need nothing but what the example offers.
const orders = `always-async checkpoint-per-immediate checkpoint-per-timer immediates-do-not-starve
  interval-and-cancel late-timer main-then-queues promise-adoption tick-from-microtask
  tick-starvation`.split(/\s+/);

function runSource(source) {
  const file = path.join(tempDir(), 'script.js');
  fs.writeFileSync(file, source);
  return run(program, [file]);
}

describe('QuickJS on rondo', { skip }, () => {
  for (const backend of backends) {
    for (const file of orders.map((name) => `fixed-${name}.js`)) {
      it(`prints Node's order for ${file} with ${backend}`, () => {
        const script = path.join(sourceDir, 'tests/orders', file);
        const { status, stdout } = run(program, [script], { env: { RONDO_BACKEND: backend } });
        assert.deepEqual([stdout.trim().replaceAll('\n', ' ')], Object.keys(observed[file]));
        assert.equal(status, 0);
      });
    }
  }

  it("gives a file's text, or an error", () => {
    const { stdout } = runSource(`// é
      const { readFile } = require('fs');
      readFile(__filename, 'utf8', (error, text) => {
        console.log(error, text.slice(0, 4));
        readFile(__filename + '.missing', (error) => console.log(error.code));
      });`);
    assert.equal(stdout, 'null // é\nENOENT\n');
  });

  it('ends at an uncaught exception', () => {
    const { status, stderr } = runSource('setImmediate(() => { throw new Error("lost"); });');
    assert.equal(status, 1);
    assert.match(stderr, /Error: lost/);
  });

  it('ends at a rejection that is unhandled when both queues are empty', () => {
    const { status, stdout, stderr } = runSource(`
      const saved = Promise.reject(new Error('saved'));
      queueMicrotask(() => process.nextTick(() => saved.catch(() => console.log('caught'))));
      Promise.reject(new Error('lost'));
      setImmediate(() => console.log('immediate'));`);
    assert.deepEqual([status, stdout], [1, 'caught\n']);
    assert.match(stderr, /Error: lost/);
  });
});
