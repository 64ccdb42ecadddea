'use strict';
// node --test. A reporter can only be named before Node starts, and would replace the usual one. So this
// finds the root test, which is an async resource, and listens to the stream that its reporters read.

const path = require('node:path');
const { enableQuietHook } = require('../shared/quiet_hook.js');
const session = require('./session.js');

// Node gives each file a process of its own, unless it is told not to.
const isChild = Boolean(process.env.NODE_TEST_CONTEXT);
// Node 18 runs the root's hooks only once the loop is empty, which a leak prevents.
const rootRunsLate = process.versions.node.startsWith('18.');
const isolates = !process.execArgv.join('=').includes('test-isolation=none');

/** @type {(test: any) => string[]} */
const namesOf = (test) => (test.parent ? [...namesOf(test.parent), test.name] : []);

/** @param {string | undefined} declaredIn */
const fileOf = (declaredIn) => path.resolve((isChild ? process.argv[1] : declaredIn) ?? '');

/** @param {NodeJS.EventEmitter} stream */
function followResults(stream) {
  /** @type {string[]} */
  const names = [];
  /** @type {(data: any) => import('./session.js').Test} */
  const testOf = ({ file, name, nesting }) => ({
    file: fileOf(file),
    // A hook of the file fails under the file's name.
    name: names[nesting] === name ? session.nameOf(names.slice(0, nesting + 1)) : '',
  });
  stream.on('test:start', ({ name, nesting }) => (names[nesting] = name));
  stream.on('test:pass', (data) => data.skip || data.todo || session.passed(testOf(data)));
  stream.on('test:fail', (data) => {
    if (data.todo) return;
    const { error } = data.details;
    if (error?.failureType === 'subtestsFailed') session.passed(testOf(data));
    else session.failed(testOf(data), error?.cause ?? error);
  });
}

/** @param {any} test */
function skip(test) {
  test.skip();
  test.fn = () => {};
}

async function endTests() {
  await session.endTests();
  session.exitSoonIfUntidy();
}

/** @param {any} root */
function followTests(root) {
  const prototype = Object.getPrototypeOf(root);
  const { run, postRun } = prototype;
  const awaitsBody = new WeakSet();
  let file = isChild ? fileOf(undefined) : '';
  /** @param {any} test */
  const testOf = (test) => ({ file, name: session.nameOf(namesOf(test)) });

  // Hooks and the root are tests too, without a parent.
  prototype.run = function (/** @type {unknown[]} */ ...given) {
    if (this.parent) {
      if (file !== fileOf(this.loc?.file)) session.beginFile((file = fileOf(this.loc?.file)));
      if (session.wants(testOf(this))) session.begin(testOf(this));
      else skip(this);
      if (!this.skipped) awaitsBody.add(this);
    }
    const ran = run.apply(this, given);
    // The root runs its hooks whenever no test is left, though the file may still add some.
    if (this === root) ran.then(() => root.activeSubtests || endTests());
    return ran;
  };
  // A test calls its function through this. A method would show in the stacks of its errors.
  const { runInAsyncScope } = prototype;
  Object.defineProperty(prototype, 'runInAsyncScope', {
    get() {
      if (awaitsBody.delete(this)) session.beginBody();
      return runInAsyncScope;
    },
  });
  prototype.postRun = function (/** @type {unknown[]} */ ...given) {
    if (this.parent) session.end(testOf(this));
    const result = postRun.apply(this, given);
    if (rootRunsLate && this.parent === root && !root.activeSubtests) endTests();
    return result;
  };
}

/** @param {any} root In the process that starts the others, each of its tests is a file. */
function chooseFiles(root) {
  const prototype = Object.getPrototypeOf(root);
  const { run } = prototype;
  prototype.run = function (/** @type {unknown[]} */ ...given) {
    if (this.parent && !session.wants({ file: path.resolve(this.name), name: '' })) skip(this);
    return run.apply(this, given);
  };
}

function followFile() {
  const whole = { file: fileOf(undefined), name: '' };
  // Some versions of Node load no agent into the process that starts the others.
  if (!session.wants(whole)) process.exit();
  /** @type {unknown} */
  let thrown;
  process.on('uncaughtExceptionMonitor', (error) => (thrown ??= error));
  process.on('exit', () => {
    if (!process.exitCode || session.hasFailed()) session.passed(whole);
    else session.failed(whole, thrown ?? `It exited with ${process.exitCode}`);
  });
  session.beginFile(whole.file);
}

function attach() {
  session.found('node --test');
  if (isChild) followFile();
  const hook = enableQuietHook({
    init(id, type, trigger, root) {
      if (type !== 'Test') return;
      hook.disable();
      if (!isChild && isolates) return chooseFiles(root);
      followTests(root);
      // The root's constructor has only just begun.
      Object.defineProperty(root, 'reporter', {
        configurable: true,
        set(value) {
          Object.defineProperty(root, 'reporter', { value, writable: true, enumerable: true });
          followResults(value);
        },
      });
    },
  });
}

module.exports = { attach };
