'use strict';
// Notices timers that were cleared, handles that were closed and listeners that are done with.
// async_hooks would tell of some, but late, and by putting work of its own into the loop.

const recorder = require('./trace_recorder.js');

/** @typedef {{_destroyed?: boolean, hasRef?: () => boolean, fd?: number}} Resource */

/** @type {Map<Resource, number>} */
const waiting = new Map();

// How many may be looked at. It keeps the cost for each callback constant.
let credit = 0;
// The first callbacks, which are those that a reader steps through, may look at more.
let thorough = 5000;

/**
 * @param {Resource} resource
 * @param {number} id Of its schedule.
 */
function watch(resource, id) {
  waiting.set(resource, id);
  credit += 2;
}

/** @param {Resource} resource */
function forget(resource) {
  waiting.delete(resource);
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
 * @param {number} id
 * @param {Resource} resource
 */
function check(id, resource) {
  if (!(resource._destroyed ?? isClosed(resource))) return;
  waiting.delete(resource);
  recorder.cancel(id);
}

/** Ends the running callback, after saying what it has cancelled. */
function endCallback() {
  credit += thorough-- > 0 ? 64 : 1 / 16;
  if (credit >= waiting.size) {
    credit = 0;
    waiting.forEach(check);
  }
  recorder.end();
}

module.exports = { endCallback, forget, watch };
