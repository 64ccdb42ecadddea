'use strict';
// Turns the stack into a place in the program, for every tool. This is what a trace spends most on,
// so each question takes as few frames as will answer it.

const path = require('node:path');
const { fileURLToPath } = require('node:url');
const vm = require('node:vm');

/**
 * @typedef {NodeJS.CallSite} Frame
 *
 * @typedef {object} Place What may be kept of a frame, which itself holds the program's objects.
 * @property {string} file As V8 names it.
 * @property {number} line
 * @property {number} position In characters from the start of the file.
 * @property {string} name Of the function around it.
 * @property {string} [text] Kept by `textOf`.
 */

// Another context's Error, so that the program's own settings neither matter nor change. Inside the
// program's prepareStackTrace, and when the stack is full, V8 gives only a text.
/** @type {(limit: number, above?: Function) => Frame[]} */
const capture = vm.runInNewContext(
  `const Own = Error;
   Own.prepareStackTrace = (error, frames) => frames;
   (limit, above) => {
     const holder = {};
     Own.stackTraceLimit = limit;
     Own.captureStackTrace(holder, above);
     return typeof holder.stack === 'object' ? holder.stack : [];
   }`,
  Object.create(null),
  { filename: __filename },
);

const AGENT = `${path.dirname(__dirname)}/`;

const NEAR = 7;
const FAR = 100;

// What lies between a call such as setTimeout or `on` and the agent.
const PLUMBING =
  /^node:(timers|events|internal\/(async_hooks|promise_hooks|timers|process\/task_queues))$/;

/** @type {Map<string, 'program' | 'plumbing' | 'node'>} */
const owners = new Map();

/** @param {Frame} frame */
function ownerOf(frame) {
  const file = frame.getFileName();
  if (!file) return 'plumbing';
  let owner = owners.get(file);
  if (!owner) {
    if (PLUMBING.test(file) || file.startsWith(AGENT)) owner = 'plumbing';
    else owner = file.startsWith('node:') || file.endsWith(']-wrapper') ? 'node' : 'program';
    owners.set(file, owner);
  }
  return owner;
}

/** @param {Frame} frame */
const isProgram = (frame) => ownerOf(frame) === 'program';

/**
 * The innermost frame that passes a test.
 * @param {(frame: Frame) => boolean} test
 * @param {number} limit Where to look first.
 * @param {Function} above
 */
function find(test, limit, above) {
  for (; ; limit *= 4) {
    const frames = capture(limit, above);
    const found = frames.find(test);
    if (found || frames.length < limit || limit > FAR) return found;
  }
}

/**
 * @param {Frame | undefined} frame
 * @returns {Place | undefined}
 */
function placeOf(frame) {
  if (!frame) return undefined;
  return {
    file: frame.getFileName() ?? '',
    line: frame.getLineNumber() ?? 1,
    position: frame.getPosition(),
    name: frame.getFunctionName() ?? '',
    text: undefined,
  };
}

/**
 * The innermost of the program's frames.
 * @param {Function} above The agent's outermost function on the stack.
 */
function site(above) {
  return placeOf(find(isProgram, NEAR, above));
}

let knownId = NaN;
/** @type {Place | undefined} */
let knownSite;

/**
 * Spares the next hook that asks about this resource a look at the stack.
 * @param {number} asyncId
 * @param {Place | undefined} place
 */
function tellSite(asyncId, place) {
  knownId = asyncId;
  knownSite = place;
}

/** @type {(asyncId: number, above: Function) => Place | undefined} */
const siteOf = (asyncId, above) => (asyncId === knownId ? knownSite : site(above));

/** @param {Frame} frame */
const isNoPlumbing = (frame) => ownerOf(frame) !== 'plumbing';

/**
 * The frame that called Node's function, if it is the program's.
 * @param {Function} above
 * @param {number} [depth] At which it is expected.
 */
function caller(above, depth = NEAR) {
  const frame = find(isNoPlumbing, depth, above);
  return frame && isProgram(frame) && !frame.isAsync() ? placeOf(frame) : undefined;
}

/** The program's function that the running callback called first. */
function entry() {
  const frames = capture(FAR).filter((frame) => !frame.isAsync());
  const index = frames.findLastIndex(isProgram);
  if (index < 0) return undefined;
  const isMain = frames.slice(index).some((frame) => frame.getFileName()?.includes('/modules/'));
  return isMain ? { name: 'main', kind: 'main' } : { name: frames[index].getFunctionName() ?? '' };
}

/**
 * Those of Node's modules whose code is on the stack.
 * @param {Function} above
 */
function nodeModules(above) {
  const files = capture(FAR, above).map((frame) => frame.getFileName() ?? '');
  return files.filter((file) => file.startsWith('node:')).map((file) => file.slice('node:'.length));
}

/** @param {string} file As V8 names it. */
function pathOf(file) {
  if (!file.startsWith('file:///') || /%2f/i.test(file)) return file;
  return fileURLToPath(file);
}

/**
 * The innermost frame of the project's own, or else of a package that it uses.
 * @param {Function} above
 */
function projectSite(above) {
  const frames = capture(FAR, above).filter(isProgram);
  return placeOf(frames.find((frame) => !frame.getFileName()?.includes('/node_modules/')) ?? frames[0]);
}

/**
 * FILE:LINE
 * @param {Place} place
 */
const textOf = (place) => (place.text ??= `${pathOf(place.file)}:${place.line}`);

module.exports = { caller, capture, entry, nodeModules, pathOf, projectSite, site, siteOf, tellSite, textOf };
