'use strict';
// Turns the stack into a place in the program, for every tool. This is what a trace spends most on,
// so each question takes as few frames as will answer it.

const path = require('node:path');
const vm = require('node:vm');
const sourceMaps = require('./source_maps.js');

const { mapText, originalOf, pathOf } = sourceMaps;

/**
 * @typedef {NodeJS.CallSite} Frame
 *
 * @typedef {object} Place What may be kept of a frame, which itself holds the program's objects.
 * @property {string} file As V8 names it.
 * @property {number} line In the code that V8 runs. `originalOf` gives the user's.
 * @property {number} column
 * @property {number} position In characters from the start of the file.
 * @property {string} name Of the function around it.
 * @property {string} [text] Kept by `textOf`.
 * @property {boolean} [inProject] From `projectSite`: whether the line is the project's own.
 * @property {string} [package] From `projectSite`: the package that the line calls, or lies in.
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
  const file = frame.getFileName() ?? '';
  sourceMaps.note(file);
  return {
    file,
    line: frame.getLineNumber() ?? 1,
    column: frame.getColumnNumber() ?? 1,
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
const siteOf = (asyncId, above) => (asyncId === knownId ? knownSite : projectSite(above));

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

const PROJECT = (() => {
  try {
    return `${process.cwd()}/`;
  } catch {
    return '/'; // The directory has been removed.
  }
})();

/**
 * The package that a file belongs to, or '' for the project, which may itself lie in node_modules.
 * @param {string} file A path.
 */
function packageOfFile(file) {
  const inside = file.startsWith(PROJECT) ? file.slice(PROJECT.length) : file;
  return /(?:^|.*\/)node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(inside)?.[1] ?? '';
}

/** @type {Map<string, string | Map<number, string>>} */
const packages = new Map();

/**
 * A bundle holds the project and its packages, so there it depends on the position.
 * @param {Frame} frame
 */
function packageOf(frame) {
  const file = frame.getFileName() ?? '';
  let known = packages.get(file);
  if (!known) packages.set(file, (known = packageOfFile(pathOf(file)) || new Map()));
  if (typeof known === 'string') return known;
  let name = known.get(frame.getPosition());
  if (name === undefined) {
    name = packageOfFile(originalOf(/** @type {Place} */ (placeOf(frame))).file);
    known.set(frame.getPosition(), name);
  }
  return name;
}

/** @param {Frame} frame */
const isInProject = (frame) => isProgram(frame) && !packageOf(frame);

/**
 * The innermost frame of the project's own, or else of a package. The functions that await the
 * running one count too.
 * @param {Function} above
 */
function projectSite(above) {
  /** @type {Frame | undefined} */
  let innermost;
  let called = '';
  /** @param {Frame} frame */
  const isProject = (frame) => {
    if (!isProgram(frame)) return false;
    innermost ??= frame;
    const name = packageOf(frame);
    called = name || called;
    return !name;
  };
  const own = find(isProject, 2 * NEAR, above);
  const place = placeOf(own ?? innermost);
  if (!place || !innermost) return undefined;
  place.inProject = own !== undefined;
  place.package = own ? called : packageOf(innermost);
  return place;
}

/**
 * FILE:LINE in the user's source.
 * @param {Place} place
 */
function textOf(place) {
  if (place.text) return place.text;
  const { file, line } = originalOf(place);
  return (place.text = `${file}:${line}`);
}

/**
 * The same with the package that the line calls, as in "src/db.ts:12 (via pg)".
 * @param {Place} place
 */
const describe = (place) => textOf(place) + (place.inProject && place.package ? ` (via ${place.package})` : '');

module.exports = {
  caller,
  capture,
  describe,
  entry,
  isInProject,
  isNoPlumbing,
  isProgram,
  mapText,
  nodeModules,
  originalOf,
  packageOfFile,
  pathOf,
  placeOf,
  projectSite,
  site,
  siteOf,
  tellSite,
  textOf,
};
