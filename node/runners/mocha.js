'use strict';
// Mocha. It has room for one reporter, so this listens beside it to the events that a reporter gets.
// With --parallel, each worker has a Mocha of its own.

const session = require('./session.js');

/** @type {(runnable: any) => import('./session.js').Test} */
const testOf = (runnable) => ({ file: runnable.file ?? '', name: session.nameOf(runnable.titlePath()) });

/**
 * All files are still loaded, since any of them may set hooks for the others.
 * @param {any} suite
 */
function dropUnwanted(suite) {
  suite.tests = suite.tests.filter((/** @type {any} */ test) => session.wants(testOf(test)));
  suite.suites.forEach(dropUnwanted);
}

/** @type {(runner: any, firstFile: string) => void} */
function follow(runner, firstFile) {
  let file = firstFile;
  /** @type {import('./session.js').Test | undefined} */
  let current;
  const files = new Set([file]);

  // A test's afterEach hooks run after its 'test end', so it lasts until something else begins.
  /** @param {any} next */
  const moveOn = (next) => {
    if (current) session.end(current);
    current = undefined;
    if (!next.file || next.file === file) return;
    files.add((file = next.file));
    session.beginFile(file);
  };

  dropUnwanted(runner.suite);
  session.beginFile(file);
  runner.on('suite', (/** @type {any} */ suite) => {
    moveOn(suite);
    session.beginSuite(testOf(suite));
  });
  runner.on('hook', (/** @type {any} */ hook) => hook.title.startsWith('"after all"') && moveOn(hook));
  runner.on('test', (/** @type {any} */ test) => {
    moveOn(test);
    session.begin((current = testOf(test)));
  });
  runner.on('pass', (/** @type {any} */ test) => session.passed(testOf(test)));
  runner.on('fail', (/** @type {any} */ failed, /** @type {unknown} */ error) =>
    session.failed(failed.type === 'test' ? testOf(failed) : (current ?? { file, name: '' }), error),
  );
  runner.on('end', () => {
    moveOn({});
    for (const each of files) session.passed({ file: each, name: '' });
  });
}

/** @param {string} folder Of the package. */
function attach(folder) {
  const exported = require(folder);
  const { prototype } = exported.default ?? exported;
  const { loadFilesAsync, run } = prototype;
  session.keepUsualOrder();
  prototype.loadFilesAsync = function (/** @type {unknown[]} */ ...given) {
    this.suite.on('pre-require', (/** @type {unknown} */ globals, /** @type {string} */ file) => session.beginFile(file));
    return loadFilesAsync.apply(this, given);
  };
  prototype.run = function (/** @type {(failures: number) => void} */ done) {
    const mocha = /** @type {any} */ (this);
    session.found('Mocha');
    if (mocha.options.parallel && !mocha.isWorker) return run.call(mocha, done);
    const [firstFile = ''] = mocha.files;
    mocha._runnerClass = class extends mocha._runnerClass {
      constructor(/** @type {unknown[]} */ ...given) {
        super(...given);
        follow(this, firstFile);
      }

      // A method would show in the stacks of the test's errors.
      get runTest() {
        session.beginBody();
        return super.runTest;
      }
    };
    // This is called after the global teardown, which may close what tests have opened.
    return run.call(mocha, async (/** @type {number} */ failures) => {
      await session.endTests();
      if (!mocha.isWorker) session.exitSoonIfUntidy();
      done?.(failures);
    });
  };
}

module.exports = { attach };
