'use strict';
// Notices timers that were cleared and handles that were closed. async_hooks would tell, but late,
// and by putting work of its own into the loop.

const recorder = require('./trace_recorder.js');

/** @typedef {{_destroyed?: boolean, hasRef?: () => boolean}} Resource */

/** @type {Map<Resource, number>} */
const waiting = new Map();

// How many may be looked at. It keeps the cost for each callback constant.
let credit = 0;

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

/**
 * @param {number} id
 * @param {Resource} resource
 */
function check(id, resource) {
  if (!(resource._destroyed ?? !resource.hasRef?.())) return;
  waiting.delete(resource);
  recorder.cancel(id);
}

/** Ends the running callback, after saying what it has cancelled. */
function endCallback() {
  credit += recorder.state.own || !recorder.state.inCallback ? 64 : 1;
  if (credit >= waiting.size) {
    credit = 0;
    waiting.forEach(check);
  }
  recorder.end();
}

module.exports = { endCallback, forget, watch };
