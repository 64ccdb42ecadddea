'use strict';
// Tells the program's functions from Node's by their text. Only the first function with each text
// costs a look at the stack, which is what keeps Node's many ticks cheap.

const stack = require('./trace_stack.js');

const internals = /** @type {{binding(name: string): Record<string, string>, moduleLoadList: string[]}} */ (
  /** @type {unknown} */ (process)
);

// The only way to the text of Node's modules is deprecated, which is not the program's concern.
function readNodeSources() {
  const { noDeprecation } = process;
  if (!noDeprecation) process.noDeprecation = true;
  const sources = internals.binding('natives');
  if (!noDeprecation) delete process.noDeprecation;
  return sources;
}

const nodeSources = readNodeSources();
const textOf = Function.prototype.call.bind(Function.prototype.toString);
const MAX_KNOWN = 20_000;
// Anybody might write `() => {}`.
const SHORTEST_TELLING_TEXT = 17;

/** @type {Map<string, boolean>} */
const known = new Map();

/** @param {string} text */
function isInNode(text) {
  const loaded = internals.moduleLoadList.map((entry) => entry.replace('NativeModule ', ''));
  return loaded.reverse().some((id) => typeof nodeSources[id] === 'string' && nodeSources[id].includes(text));
}

/** @param {Function} fn */
function nameOf(fn) {
  const { name } = fn;
  if (typeof name !== 'string') return '';
  return name.startsWith('bound ') ? name.slice('bound '.length) : name;
}

/**
 * Whether it is bound or built in, and so has no text.
 * @param {Function} fn
 */
function isOpaque(fn) {
  return textOf(fn).endsWith('{ [native code] }');
}

/**
 * Whether a function that is being handed to Node is the program's.
 * @param {Function} fn
 * @param {Function} above The agent's outermost function on the stack.
 */
function isOwn(fn, above) {
  let text = textOf(fn);
  let own = known.get(text);
  if (own !== undefined) return own;
  const opaque = text.endsWith('{ [native code] }');
  if (opaque) own = known.get((text = nameOf(fn)));
  if (own !== undefined) return own;
  own = stack.caller(above) !== undefined;
  if (opaque ? !text : text.length < SHORTEST_TELLING_TEXT) return own;
  own ||= !isInNode(text);
  if (known.size === MAX_KNOWN) known.clear();
  known.set(text, own);
  return own;
}

module.exports = { isOpaque, isOwn, nameOf };
