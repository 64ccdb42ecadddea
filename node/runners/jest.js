'use strict';
// Jest. Its own process gets one more reporter, for the results. Where the tests run, the events of
// jest-circus say when each begins. Options would replace the project's reporters and environment, so
// Jest's modules are met as they load.

const Module = require('node:module');
const path = require('node:path');
const session = require('./session.js');

/** @param {any} project Its configuration. Only these runners say when a file's tests begin. */
const isFollowed = ({ runner, testRunner }) => /jest-runner(\/|$)/.test(runner) && /jest-(circus|jasmine2)/.test(testRunner);

/** @param {any} read What Jest has made of its options and files. */
function withReporter(read) {
  if (read.configs.every(isFollowed)) process.env.RONDO_JEST = '1';
  else session.chooseOrder();
  const reporters = [...(read.globalConfig.reporters ?? [['default', {}]])];
  reporters.push([path.join(__dirname, 'jest_reporter.js'), {}]);
  return { ...read, globalConfig: Object.freeze({ ...read.globalConfig, reporters }) };
}

/** @param {any} config The module jest-config. */
function addReporter(config) {
  /** @param {unknown[]} given */
  function readConfigs(...given) {
    const read = config.readConfigs(...given);
    // Before Jest 25 it is synchronous.
    return read.then ? read.then(withReporter) : withReporter(read);
  }
  return Object.defineProperties({}, { ...Object.getOwnPropertyDescriptors(config), readConfigs: { value: readConfigs } });
}

/** @param {any} core The module @jest/core. */
function chooseFiles(core) {
  const { prototype } = core.SearchSource;
  const { getTestPaths } = prototype;
  prototype.getTestPaths = async function (/** @type {unknown[]} */ ...given) {
    const found = await getTestPaths.apply(this, given);
    return { ...found, tests: found.tests.filter((/** @type {any} */ test) => session.wants({ file: test.path, name: '' })) };
  };
  return core;
}

/** @type {(block: any) => string[]} */
const namesOf = (block) => (block.parent ? [...namesOf(block.parent), block.name] : []);

/** @type {(file: string, block: any) => import('./session.js').Test} */
const testOf = (file, block) => ({ file, name: session.nameOf(namesOf(block)) });

/** @type {(file: string, block: any) => void} */
function skipUnwanted(file, block) {
  if (!session.wants(testOf(file, block))) block.mode = 'skip';
  for (const child of block.children ?? []) skipUnwanted(file, child);
}

/** @type {(environment: any, file: string) => void} */
function followEvents(environment, file) {
  const own = environment.handleTestEvent;
  environment.handleTestEvent = function (/** @type {any} */ event, /** @type {any} */ state) {
    if (event.name === 'run_start') skipUnwanted(file, state.rootDescribeBlock);
    if (event.name === 'run_describe_start') session.beginSuite(testOf(file, event.describeBlock));
    if (event.name === 'test_fn_start') session.beginBody();
    if (event.name === 'test_start') session.begin(testOf(file, event.test));
    if (/^test_(done|skip|todo)$/.test(event.name)) session.end(testOf(file, event.test));
    return own?.call(this, event, state);
  };
}

/** @param {any} runner A module whose function runs one file. jest-jasmine2 has no events for its tests. */
function followFiles(runner) {
  const runFile = runner.default ?? runner;
  return async (/** @type {any[]} */ ...given) => {
    const [, , environment, , file] = given;
    followEvents(environment, file);
    session.beginFile(file);
    // The tests have a copy of the variables, which was made earlier.
    environment.global.process.env.RONDO_IN_TEST = process.env.RONDO_IN_TEST;
    try {
      return await runFile(...given);
    } finally {
      await session.endTests();
    }
  };
}

/** @type {[string, (exports: any) => unknown][]} */
const PATCHES = [
  ['/jest-config/build/index.js', addReporter],
  ['/@jest/core/build/index.js', chooseFiles],
  ['/@jest/core/build/jest.js', chooseFiles],
  ['/jest-jasmine2/build/index.js', followFiles],
  ['/jest-circus/runner.js', followFiles],
  ['/jest-circus/build/runner.js', followFiles],
];

/** @param {string} scriptPackage */
function attach(scriptPackage) {
  const isWorker = scriptPackage === 'jest-worker' && process.env.RONDO_JEST;
  if (isWorker || /^jest(-cli)?$/.test(scriptPackage)) session.keepUsualOrder();
  const prototype = /** @type {any} */ (Module.prototype);
  const { load } = prototype;
  prototype.load = function (/** @type {string} */ file) {
    load.call(this, file);
    const patch = PATCHES.find(([ending]) => file.endsWith(ending))?.[1];
    if (patch) this.exports = patch(this.exports);
  };
}

module.exports = { attach };
