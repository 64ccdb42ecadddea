'use strict';
// The reporter that jest.js adds. Jest loads it.

/** @type {typeof import('./session.js')} */
const session = Reflect.get(process, Symbol.for('rondo.runners'));

module.exports = class RondoReporter {
  onRunStart() {
    session.found('Jest');
  }

  /** @type {(test: {path: string}, result: any) => void} */
  onTestResult({ path: file }, { testResults, testExecError }) {
    for (const { ancestorTitles, title, status, failureMessages } of testResults) {
      const test = { file, name: session.nameOf([...ancestorTitles, title]), isTest: /** @type {const} */ (true) };
      if (status === 'passed') session.passed(test);
      if (status === 'failed') session.failed(test, failureMessages[0]);
    }
    if (!testExecError) session.passed({ file, name: '' });
    else session.failed({ file, name: '' }, testExecError.message ? testExecError : testExecError.stack);
  }
};
