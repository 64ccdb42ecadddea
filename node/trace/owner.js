'use strict';
// What is known about a function that is handed to Node: above all, whose it is.
// A look at the stack costs as much as a small request, so this is learnt once for each text.

const stack = require('../shared/stack.js');

const internals =
  /** @type {{binding(name: string): Record<string, string>, moduleLoadList: string[]}} */ (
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

/** What all functions with one text have in common. */
class Code {
  /** For the recorder. */
  nameId = 0;

  /**
   * @param {string} text '' if it is bound or built in.
   * @param {boolean} own Whether it is the program's.
   * @param {string} name Of the first such function.
   */
  constructor(text, own, name) {
    this.name = name;
    this.text = text;
    this.own = own;
    this.isOfFileStream = !own && text !== '' && nodeSources['internal/fs/streams'].includes(text);
  }
}

/**
 * @param {string} text
 * @param {Function} above
 */
function isInNode(text, above) {
  /** @param {string} module */
  const holdsIt = (module) => String(nodeSources[module] ?? '').includes(text);
  if (internals.moduleLoadList.some((entry) => holdsIt(entry.replace('NativeModule ', '')))) return true;
  // A module is listed only once it has finished loading.
  return stack.nodeModules(above).some(holdsIt);
}

/** @param {Function} fn */
function nameOf(fn) {
  const { name } = fn;
  if (typeof name !== 'string') return '';
  return name.startsWith('bound ') ? name.slice('bound '.length) : name;
}

/** @type {Map<string, Code>} */
const byText = new Map();
/** The keys that Node and the program may share. */
const common = new Set(['']);
/** @type {WeakMap<Function, Code>} */
const byFunction = new WeakMap();

/**
 * @param {Function} fn
 * @param {Function} above The agent's outermost function on the stack.
 */
function codeOf(fn, above) {
  let code = byFunction.get(fn);
  if (code) return code;
  let text = textOf(fn);
  if (text.endsWith('{ [native code] }')) text = '';
  const key = text || nameOf(fn);
  code = byText.get(key);
  if (code) {
    // Node has many functions that it hands over again and again, and few closures.
    if (text && !code.own) byFunction.set(fn, code);
    return code;
  }
  // `events.once` lies between the program and `on`, and adds listeners of its own.
  const isOfEvents = text.length >= SHORTEST_TELLING_TEXT && nodeSources.events.includes(text);
  const fromProgram = !isOfEvents && stack.caller(above) !== undefined;
  if (text && text.length < SHORTEST_TELLING_TEXT && !common.has(text) && isInNode(text, above))
    common.add(text);
  if (common.has(key)) {
    code = new Code(text, fromProgram, nameOf(fn));
    if (text && !fromProgram) byFunction.set(fn, code);
    return code;
  }
  if (byText.size === MAX_KNOWN) byText.clear();
  // A method whose key is a symbol has the symbol's description, in brackets, for a name.
  const written = text || key.replace(/^\[(.*)\]$/, '$1');
  byText.set(key, (code = new Code(text, fromProgram || !isInNode(written, above), nameOf(fn))));
  return code;
}

/**
 * The same, if it is a function of the program's.
 * @param {unknown} fn
 * @param {Function} above
 */
function ownCodeOf(fn, above) {
  const code = typeof fn === 'function' ? codeOf(fn, above) : undefined;
  return code?.own ? code : undefined;
}

const STAND_IN = new Code('', false, '');

/**
 * A proxy for the program's function. It tells of its own call, however Node hands it on.
 * @param {Function} fn
 * @param {ProxyHandler<Function>} follower
 */
function standIn(fn, follower) {
  const proxy = new Proxy(fn, follower);
  byFunction.set(proxy, STAND_IN);
  return proxy;
}

module.exports = { codeOf, nameOf, ownCodeOf, standIn };
