'use strict';
// Jest. Its own process gets one more reporter, for the results. Where the tests run, the events of
// jest-circus say when each begins. Options would replace the project's reporters and environment, so
// Jest's modules are met as they load.

const Module = require('node:module');
const path = require('node:path');
const session = require('./session.js');

/** @param {any} config The module jest-config. */
function addReporter(config) {
  /** @param {unknown[]} given */
  async function readConfigs(...given) {
    const read = await config.readConfigs(...given);
    const reporters = [...(read.globalConfig.reporters ?? [['default', {}]])];
    reporters.push([path.join(__dirname, 'jest_reporter.js'), {}]);
    return { ...read, globalConfig: Object.freeze({ ...read.globalConfig, reporters }) };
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

/** @param {any} runner The module jest-circus/runner, whose function runs one file. */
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
  ['/jest-circus/runner.js', followFiles],
  ['/jest-circus/build/runner.js', followFiles],
];

/** @param {string} scriptPackage */
function attach(scriptPackage) {
  if (/^jest(-cli|-worker)?$/.test(scriptPackage)) session.keepUsualOrder();
  const prototype = /** @type {any} */ (Module.prototype);
  const { load } = prototype;
  prototype.load = function (/** @type {string} */ file) {
    load.call(this, file);
    const patch = PATCHES.find(([ending]) => file.endsWith(ending))?.[1];
    if (patch) this.exports = patch(this.exports);
  };
}

module.exports = { attach };
