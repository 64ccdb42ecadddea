'use strict';
// Each program marks the lines that are to be listed.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { rondo, sanitizer } = require('../support/rondo');
const { compiled, markedLines, script } = require('./running');

const NEVER = 'const never = () => new Promise(() => {}), soon = () => new Promise((resolve) => setTimeout(resolve, 1));';

const programs = {
  'an await of a promise that nothing settles': `
    async function main() {
      await soon();
      await never(); // culprit
    }
    main();`,
  'each await of a chain, though its promises were collected': `
    async function inner() {
      await never(); // culprit
    }
    (async () => {
      await Promise.all([1, soon(), inner()]); // culprit
    })().catch(() => {});
    require('v8').setFlagsFromString('--expose-gc');
    setTimeout(require('vm').runInNewContext('gc'), 5);`,
  'a thenable, an event and a generator': `
    (async () => {
      await { then() {} }; // culprit
    })();
    (async () => {
      await import('node:os');
      await require('events').once(process, 'nothing'); // culprit
    })();
    async function* rows() {
      yield 1;
      await never(); // culprit
    }
    (async () => {
      for await (const row of rows()); // culprit
    })();`,
  'both sides of a race that nobody wins': `
    async function runner() {
      await never(); // culprit
    }
    Promise.race([runner(), runner()]);`,
  'nothing for a program that has finished': `
    async function* rows() { yield 1; yield await 2; }
    never().then(() => {});
    (async () => {
      for await (const row of rows()) await row;
      await { then: (resolve) => resolve() };
      await require('fs/promises').readFile(__filename);
      try { await Promise.reject(new Error()); } catch {}
    })();`,
  'what is stuck beside sleeps that were unreferenced, but not those': `
    (async () => { for await (const _ of require('timers/promises').setInterval(6e4, 0, { ref: false })); })();
    (async () => { for (;;) await new Promise((resolve) => setTimeout(resolve, 6e4).unref()); })();
    (async () => {
      const stuck = never();
      setInterval(() => {}, 6e4).unref();
      await stuck; // culprit
    })();`,
  'nothing for the loser of a race': `
    async function wait() { await soon(); await never(); }
    async function deadline() { await wait(); }
    const relay = async () => deadline();
    (async () => {
      await Promise.race([soon().then(soon), deadline(), relay().catch(() => {})]);
      await Promise.all([Promise.reject(new Error()), deadline()]).catch(() => {});
    })();`,
  'nothing for work that beforeExit finishes': `
    (async () => { await new Promise((resolve) => process.once('beforeExit', () => setTimeout(resolve, 1))); })();`,
  'nothing after process.exit': `
    (async () => { await never(); })();
    setImmediate(() => process.exit());`,
};

const listed = (stderr) => [...stderr.matchAll(/^ {2}.*await.*, at \S+:(\d+)$/gm)].map(([, line]) => Number(line)).sort((a, b) => a - b);

for (const [index, [name, body]] of Object.entries(programs).entries())
  test(`--why-exit lists ${name}`, { skip: Boolean(sanitizer) && index > 0 }, () => {
    const source = NEVER + body;
    const { status, stdout, stderr } = rondo(['run', '--why-exit', ...script('exit.js', source)]);
    assert.deepEqual([status, stdout, listed(stderr)], [0, '', markedLines(source)], stderr);
    if (!source.includes('culprit')) assert.equal(stderr, '');
  });

test("a module's own await is listed, and Node's status stays", { skip: Boolean(sanitizer) }, () => {
  const { status, stderr } = rondo(['run', '--why-exit', ...script('exit.mjs', `${NEVER}\nawait soon();\nawait never();`)]);
  assert.deepEqual([status, listed(stderr)], [13, [3]], stderr);
});

test('an uncaught error is reason enough', { skip: Boolean(sanitizer) }, () => {
  const { status, stderr } = rondo(['run', '--why-exit', ...script('throws.js', `${NEVER}(async () => { await never(); })(); soon().then(() => nothing);`)]);
  assert.equal(status, 1);
  assert.doesNotMatch(stderr, /rondo:/);
});

test("the line is the source's, and a package's awaits are left out", { skip: Boolean(sanitizer) }, () => {
  script('node_modules/queue/index.js', 'exports.take = async () => { await new Promise(() => {}); };');
  const command = compiled('mapped', `
    async function main() {
      await require('queue').take();
    }
    main();`);
  const { stderr } = rondo(['run', '--why-exit', ...command]);
  assert.match(stderr, /this await never resumed:\n {2}await in main, at \S+mapped\.ts:102\n$/);
});
