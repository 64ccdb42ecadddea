'use strict';
// What all runners have in common, in one thread. It appends records, one line of JSON each, to the
// file that RONDO_TEST_RECORDS names; cli/tests/records.h describes them. RONDO_TESTS is a JSON list of
// the only tests to run, each as "FILE > NAME" or "FILE".

const path = require('node:path');
const { setTimeout } = require('node:timers');
const { followPlaces } = require('../schedule/index.js');
const { forgetWaits } = require('../schedule/timers.js');
const { failureOf } = require('./failure.js');

/**
 * @typedef {object} Functions
 * @property {(file: string, text: string) => void} runnersAppend
 * @property {(isChosen: boolean) => void} runnersChooseOrder
 * @property {(scope: number) => void} runnersScope
 *
 * @typedef {Functions & import('../schedule/index.js').Addon} Addon
 *
 * @typedef {object} Test
 * @property {string} file An absolute path.
 * @property {string} name With its suites, or '' for what the file does outside its tests.
 * @property {true} [isTest] Says that it is no suite, where its beginning may go unseen.
 */

const SEPARATOR = ' > ';
const LINGER = 1000; // Milliseconds.

// A test may replace these.
const { Date } = globalThis;
const { stringify } = JSON;
const { env } = process;
const { RONDO_TEST_RECORDS: recordsFile, RONDO_TEST_ROOT: root = '/' } = env;

/** @type {string[] | undefined} */
const only = env.RONDO_TESTS ? JSON.parse(env.RONDO_TESTS) : undefined;

/** @type {Addon} */
let addon;

/** @type {typeof import('./leaks.js') | undefined} */
let leaks;

/** @type {Test[]} */
let running = [];
let begun = 0;
let hasFailed = false;
let hasLeaked = false;

/** @param {string} text It may have been cut within a character, which UTF-8 cannot hold. */
const wellFormed = (text) => Buffer.from(text).toString();

/** @param {string[]} parts The name must fit on a line, and into a command. */
const nameOf = (parts) => wellFormed(parts.filter(Boolean).join(SEPARATOR).replace(/\p{Cc}/gu, ' '));

/** @param {Test} test */
const idOf = ({ file, name }) => nameOf([path.relative(root, file), name]);

/** @type {(outer: string, inner: string) => boolean} */
const contains = (outer, inner) => inner === outer || inner.startsWith(outer + SEPARATOR);

/** @type {(event: string, test?: Test, more?: object) => void} */
function record(event, test, more) {
  const about = test && { file: path.relative(root, test.file), name: test.name, isTest: test.isTest };
  if (recordsFile) addon.runnersAppend(recordsFile, `${stringify({ event, ...about, ...more })}\n`);
}

/**
 * Has the choices from here on depend on `text` alone, not on what ran before.
 * @type {(text: string) => number}
 */
function enterScope(text) {
  let scope = 0x811c9dc5; // FNV-1a
  for (let i = 0; i < text.length; i++) scope = Math.imul(scope ^ text.charCodeAt(i), 0x01000193);
  scope = scope >>> 0 || 1;
  addon.runnersScope(scope);
  forgetWaits();
  leaks?.forgetCause();
  return scope;
}

const session = {
  nameOf,

  /**
   * Gives false within a test: a runner that a test starts is the test's business.
   * @param {Addon} given
   */
  open(given) {
    addon = given;
    if (env.RONDO_IN_TEST) return false;
    if (env.RONDO_LEAKS) leaks = require('./leaks.js');
    // For the files that a runner loads by itself, perhaps in a context of its own.
    Object.defineProperty(process, Symbol.for('rondo.runners'), { value: session, configurable: true });
    return true;
  },

  /** @param {string} runner Its name, as the report gives it. */
  found(runner) {
    record('runner', undefined, { runner });
  },

  /** The runner's own work is not what the user wants tested, and would bury the tests' choices. */
  keepUsualOrder() {
    addon.runnersChooseOrder(false);
  },

  /** Undoes that, where nothing will say when the tests begin. */
  chooseOrder() {
    addon.runnersChooseOrder(true);
    followPlaces(addon);
  },

  /**
   * Whether it is to run: a test that was asked for, a part of one, or a file or suite that holds one.
   * @param {Test} test
   */
  wants(test) {
    const id = idOf(test);
    return !only || only.some((each) => contains(each, id) || contains(id, each));
  },

  /** @param {string} file */
  beginFile(file) {
    const test = { file, name: '' };
    env.RONDO_IN_TEST = '1';
    running = [];
    session.chooseOrder();
    record('file', test, { scope: enterScope(idOf(test)) });
    leaks?.watch(() => (running.length > 0 ? running : [test]));
  },

  /** @param {Test} test */
  begin(test) {
    running.push(test);
    begun++;
    addon.runnersChooseOrder(true);
    record('begin', test, { scope: enterScope(idOf(test)) });
  },

  /** The hooks before the latest test have run. A failure's cause most often lies in what follows. */
  beginBody() {
    const test = running.at(-1);
    if (test) record('body', test, { scope: enterScope(`body of ${idOf(test)}`) });
  },

  /**
   * Its hooks have the same choices whichever test ran before.
   * @param {Test} suite
   */
  beginSuite(suite) {
    if (suite.name) record('suite', suite, { scope: enterScope(`suite ${idOf(suite)}`) });
  },

  /**
   * The test's own hooks have run too.
   * @param {Test} test
   */
  end(test) {
    const index = running.findIndex((each) => each.name === test.name);
    if (index < 0) return;
    running.splice(index, 1);
    record('end', test, { scope: enterScope(`after ${idOf(test)}`) });
  },

  /** The last hook has run. With --leaks, this gives a promise for the runner to wait for. */
  endTests() {
    addon.runnersChooseOrder(false);
    const begunSoFar = begun;
    return leaks?.collect(() => begun !== begunSoFar).then((found) => {
      hasLeaked ||= found.length > 0;
      const origin = { time: new Date().toISOString(), program: path.basename(process.argv0), pid: process.pid };
      for (const { tests, ...leak } of found) {
        // Of tests that ran side by side, it may have been any.
        const inner = tests.filter((one) => !tests.some((other) => other !== one && contains(one.name, other.name)));
        const name = inner.map((test) => test.name).join(' or ');
        record('leak', { file: tests[0].file, name }, { ...leak, ...origin, place: shorten(leak.place) });
      }
    });
  },

  hasFailed: () => hasFailed,

  /**
   * For runners that let their process run until it ends by itself. A test that fails often skips its
   * cleanup, and explore would then spend most of its time on waiting for runs to count as hung.
   * And a leak may have left more behind than was seen.
   */
  exitSoonIfUntidy() {
    const begunSoFar = begun;
    if (hasLeaked || (hasFailed && env.RONDO_WORLD))
      setTimeout(() => begun === begunSoFar && process.exit(), LINGER).unref();
  },

  /** @param {Test} test */
  passed(test) {
    record('pass', test);
  },

  /** @type {(test: Test, error: unknown) => void} */
  failed(test, error) {
    hasFailed = true;
    const { message, place } = failureOf(error, test.file);
    record('fail', test, { message: wellFormed(message), place: shorten(place) });
  },
};

/** @param {string | undefined} place */
const shorten = (place) => (place?.startsWith(`${root}/`) ? place.slice(root.length + 1) : place);

module.exports = session;
