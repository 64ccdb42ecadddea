'use strict';
// Notices timers that were cleared, handles that were closed and listeners that are done with.
// async_hooks would tell of some, but late, and by putting work of its own into the loop.

const recorder = require('./recorder.js');

/** @typedef {{_destroyed?: boolean, hasRef?: () => boolean, fd?: number, weaken?: () => void}} Resource */

/** @typedef {{resource: Resource | undefined, id: number, since: number}} Watch */

/**
 * Not a Map, whose outgrown tables keep what they held alive until the next full collection.
 * @type {(Watch | undefined)[]}
 */
const watches = [];
let count = 0;

// How many may be looked at. It keeps the cost for each callback constant.
let credit = 0;
let callbacks = 0;
// The first callbacks, which are those that a reader steps through, may look at more.
const THOROUGH = 5000;
// After those, a listener may be held strongly for this many callbacks.
const YOUNG = 5000;

/**
 * @param {Resource} resource
 * @param {number} id Of its schedule.
 * @returns {Watch}
 */
function watch(resource, id) {
  credit += 2;
  if (callbacks < THOROUGH) resource.weaken?.();
  return (watches[count++] = { resource, id, since: callbacks });
}

/** @param {Watch} it */
function forget(it) {
  it.resource = undefined;
}

/** @type {WeakSet<Resource>} */
const opened = new WeakSet();

/**
 * A handle loses its descriptor when it begins to close, and its reference only afterwards.
 * @param {Resource} handle
 */
function isClosed(handle) {
  if ((handle.fd ?? -1) < 0) return opened.has(handle) || !handle.hasRef?.();
  opened.add(handle);
  return false;
}

/**
 * Gives whether it still waits.
 * @param {Watch} it
 */
function check({ resource, id, since }) {
  if (!resource) return false;
  if (resource._destroyed ?? isClosed(resource)) {
    recorder.cancel(id);
    return false;
  }
  if (callbacks - since > YOUNG) resource.weaken?.();
  return true;
}

// A list of listeners that is longer than this is made once in a sweep, not once for each of them.
const SHORT_LIST = 8;
/** @type {Map<object, Map<string | symbol, Set<Function>>>} */
const longLists = new Map();

/**
 * Whether a function is among an emitter's listeners. It is for `_destroyed`, during a sweep.
 * @template {object} Emitter
 * @template {string | symbol} Type
 * @param {Emitter} emitter
 * @param {Type} type
 * @param {Function} fn
 * @param {(emitter: Emitter, type: Type) => Function[]} listenersOf
 */
function isListed(emitter, type, fn, listenersOf) {
  const known = longLists.size > 0 && longLists.get(emitter)?.get(type);
  if (known) return known.has(fn);
  const list = listenersOf(emitter, type);
  if (list.length > SHORT_LIST)
    longLists.set(emitter, (longLists.get(emitter) ?? new Map()).set(type, new Set(list)));
  return list.includes(fn);
}

function sweep() {
  let kept = 0;
  for (let i = 0; i < count; i++) {
    const it = watches[i];
    watches[i] = undefined;
    if (it && check(it)) watches[kept++] = it;
  }
  count = kept;
  if (longLists.size > 0) longLists.clear();
}

/** Ends the running callback, after saying what it has cancelled. */
function endCallback() {
  credit += callbacks++ < THOROUGH ? 64 : 1 / 16;
  if (credit >= count) {
    credit = 0;
    sweep();
  }
  recorder.end();
}

module.exports = { endCallback, forget, isListed, watch };
