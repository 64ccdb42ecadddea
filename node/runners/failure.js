'use strict';
// What a failed test has to say: its message, and the line of its assertion.

const path = require('node:path');
const { inspect, stripVTControlCharacters } = require('node:util');
const { mapText, pathOf } = require('../shared/stack.js');

const AGENT = `${path.dirname(__dirname)}/`;
const MAX_MESSAGE = 4000;
const FRAME = /^\s+at (?:.*? \(|async )?(.*?):(\d+:\d+)\)?(?: \{)?$/gm;

/** @param {any} error An Error of any context, a copy of one, a runner's text for one, or whatever was thrown. */
function textsOf(error) {
  if (typeof error === 'string') return { message: error.split(/\n\s+at \S/, 1)[0], stack: error };
  if (typeof error?.message !== 'string') return { message: inspect(error), stack: '' };
  return { message: [error.name, error.message].filter(Boolean).join(': '), stack: String(error.stack) };
}

/**
 * @param {unknown} error
 * @param {string} testFile Its own line says more than that of a helper which asserts for it.
 */
function failureOf(error, testFile) {
  const { message, stack } = textsOf(error);
  const frames = [...stripVTControlCharacters(stack).matchAll(FRAME)]
    .filter(([, file]) => !/^(node:|eval at )/.test(file))
    // Mocha shortens the paths.
    .map(([, file, position]) => ({ file: path.resolve(pathOf(file)), position }))
    .filter(({ file }) => !file.includes('/node_modules/') && !file.startsWith(AGENT));
  const frame = frames.find(({ file }) => file === testFile) ?? frames[0];
  return {
    message: stripVTControlCharacters(message).trim().slice(0, MAX_MESSAGE),
    place: frame && mapText(`${frame.file}:${frame.position}`).replace(/:\d+$/, ''),
  };
}

module.exports = { failureOf };
