'use strict';
// Follows a test runner's tests, for explore's report by test, for --test and for --leaks. Each runner
// has a file here that attaches to it and tells session.js what happens. The project is not changed.

const fs = require('node:fs');
const session = require('./session.js');

/** The package whose script this thread runs, with its folder. */
function packageOfScript() {
  try {
    const found = /^(.*\/node_modules\/((?:@[^/]+\/)?[^/]+))\//.exec(fs.realpathSync(process.argv[1]));
    return { folder: found?.[1] ?? '', name: found?.[2] };
  } catch {
    return { folder: '', name: undefined }; // There is no script, or Node has yet to add its extension.
  }
}

/** @param {import('./session.js').Addon} addon */
function start(addon) {
  if (!session.open(addon)) return;
  const { folder, name } = packageOfScript();
  if (name === 'vitest' || (name === 'tinypool' && process.env.RONDO_VITEST)) require('./vitest.js').attach(folder);
  else if (name === 'mocha') require('./mocha.js').attach(folder);
  else if (process.env.NODE_TEST_CONTEXT || process.execArgv.includes('--test')) require('./node_test.js').attach();
  // Other packages start Jest too, such as react-scripts. A project's own script is left as it is.
  else if (name) require('./jest.js').attach(name);
}

module.exports = { start };
