'use strict';
// The program's place on the stack, remembered by the stack's key (stack_key.h). A stack trace costs
// as much as a small request, and a service comes by the same few points again and again.

const stack = require('../shared/stack.js');
const { stackKey } = require('./recorder.js');

/** @typedef {import('./recorder.js').Site} Site */

const SLOTS = 1 << 14;
// The most frames that a key spends before it comes to the caller of the agent's outermost function.
const OWN_FRAMES = 9;

/**
 * Gives a function that remembers what `find` says for each stack.
 * @param {number} depth How many frames the key covers. What lies further out is looked up each time.
 * @param {(above: Function) => Site | undefined} find
 * @param {(frame: stack.Frame) => boolean} [decides] Whether `find` stops at this frame. Without
 *   it, `find` itself looks no further than `depth`.
 * @returns {(above: Function) => Site | undefined}
 */
function remembering(depth, find, decides) {
  const keys = new Int32Array(2 * SLOTS);
  /** Null if it lies deeper than the key reaches. @type {(Site | undefined | null)[]} */
  const sites = Array(SLOTS).fill(null);
  return (above) => {
    const { low, high } = stackKey(OWN_FRAMES + depth);
    if (!low) return find(above);
    const slot = high & (SLOTS - 1);
    if (keys[2 * slot] === low && keys[2 * slot + 1] === high)
      return sites[slot] === null ? find(above) : sites[slot];
    // The frames of the functions that await the running one are not on the machine's stack.
    const isCovered = !decides || stack.capture(depth, above).some((frame) => !frame.isAsync() && decides(frame));
    const found = find(above);
    keys[2 * slot] = low;
    keys[2 * slot + 1] = high;
    sites[slot] = isCovered ? found : null;
    return found;
  };
}

/** @param {stack.Frame} frame */
const isOfProject = (frame) => !frame.isAsync() && stack.isInProject(frame);

// How far out the frame is expected: of an `await`, of a call, and of the project's call of a package.
const AWAIT_DEPTH = 2;
const CALL_DEPTH = 7;
const PROJECT_DEPTH = 20;

/** The innermost of the program's frames. */
const innermost = remembering(CALL_DEPTH, stack.site, stack.isProgram);

const throughPackage = remembering(PROJECT_DEPTH, (above) => {
  const frames = stack.capture(PROJECT_DEPTH, above);
  const place = stack.placeOf(frames.find((frame) => !frame.isAsync() && stack.isProgram(frame)));
  return place && { ...place, project: stack.placeOf(frames.find(isOfProject)) };
});

/**
 * The same. If that is a package's, it has the project's line too.
 * @param {Function} above The agent's outermost function on the stack.
 */
function site(above) {
  const found = innermost(above);
  if (!found || (found.inProject ??= !stack.packageOfFile(stack.originalOf(found).file))) return found;
  return throughPackage(above) ?? found;
}

/** The `await` that has called a promise hook, if it is the program's. It takes that hook. */
const awaitSite = remembering(AWAIT_DEPTH, (hook) => stack.caller(hook, AWAIT_DEPTH), stack.isNoPlumbing);

module.exports = { awaitSite, innermost, site };
