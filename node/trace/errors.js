'use strict';
// The errors that nothing catches. Node prints those from native code, past every stream.

const { inspect } = require('node:util');
const { runInThisContext } = require('node:vm');
const { isMainThread } = require('node:worker_threads');
const stack = require('../shared/stack.js');
const { intercept } = require('./follow.js');
const recorder = require('./recorder.js');

// A frame of a stack trace, or the line that Node puts above the excerpt of a syntax error.
const PLACE = /^(?:\s+at (?:async )?(?:.*? \()?)?((?:file:\/\/)?\/.*?|\[eval\]):(\d+)(?::\d+\)?)?(?: \{)?$/gm;

/**
 * As Node prints it, without calling the program's own `inspect`.
 * @param {unknown} error
 */
function textOf(error) {
  try {
    return typeof error === 'string' ? error : inspect(error, { customInspect: false });
  } catch {
    return 'An error that cannot be printed';
  }
}

/**
 * The innermost place in the program's own files, or else in a package.
 * @param {string} text
 */
function placeIn(text) {
  const places = [...text.matchAll(PLACE)]
    .map(([, file, line]) => `${stack.pathOf(file)}:${line}`)
    .filter((place) => !place.startsWith(`${__dirname}/`));
  return places.find((place) => !place.includes('/node_modules/')) ?? places.at(0);
}

/**
 * The place of a syntax error in an ES module is hidden on the error, until Node prints it above
 * the stack. An error that is thrown through `vm` gets it put there at once, and prints the same.
 * @param {SyntaxError} error
 */
function revealPlace(error) {
  const key = 'rondo syntax error';
  Reflect.set(globalThis, key, error);
  try {
    runInThisContext(`throw this['${key}']`);
  } catch {
    Reflect.deleteProperty(globalThis, key);
  }
}

/** @type {Parameters<typeof intercept>[2]} */
function prepareFatal([error, fromPromise]) {
  const handled = process.listenerCount('uncaughtException') > 0 || process.hasUncaughtExceptionCaptureCallback();
  const isOfModule = error instanceof SyntaxError && /^\s+at .*\(node:internal\/modules\/esm\//.test(/^\s+at .*/m.exec(error.stack ?? '')?.[0] ?? '');
  if (isOfModule && !handled && isMainThread) revealPlace(error);
  const text = stack.mapText(textOf(error));
  recorder.error(fromPromise ? 'unhandledRejection' : 'uncaughtException', text, placeIn(text), handled);
}

/** Node looks this up for each error, and unlike a listener it is nothing that a program counts. */
function start() {
  intercept(process, '_fatalException', prepareFatal);
}

module.exports = { start };
