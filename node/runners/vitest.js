'use strict';
// Vitest. Its own process is given vitest_reporter.mjs, which in turn gives the workers vitest_runner.mjs.

const path = require('node:path');
const { isMainThread } = require('node:worker_threads');
const session = require('./session.js');

const RUNS_NO_TESTS = ['bench', 'init', 'list', 'complete'];
const NAMES_MODE = /^(run|watch|dev|-w|--(no-)?(run|watch)(=.*)?)$/;

/** @param {string} folder Of the package whose script this thread runs. */
function attach(folder) {
  session.keepUsualOrder();
  const { argv } = process;
  const isCommand = isMainThread && /^vitest(\.mjs)?$/.test(path.basename(argv[1]));
  if (!isCommand || RUNS_NO_TESTS.includes(argv[2])) return;
  const hasReporter = argv.some((word) => /^--reporter(=|$)/.test(word));
  process.env.RONDO_VITEST = JSON.stringify({ folder, hasReporter });
  const end = argv.includes('--') ? argv.indexOf('--') : argv.length;
  // In a terminal, a bare `vitest` would stay and watch for changes.
  const mode = argv.some((word) => NAMES_MODE.test(word)) ? [] : ['--run'];
  argv.splice(end, 0, ...mode, `--reporter=${path.join(__dirname, 'vitest_reporter.mjs')}`);
}

module.exports = { attach };
