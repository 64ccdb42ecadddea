'use strict';
// Which line of the project led to the code that is running, also when only a package or Node is on
// the stack. Each promise, tick, timer and operation keeps the line that made it, or else the line
// that led to its maker. This takes a stack trace for each of them.

const { executionAsyncResource } = require('node:async_hooks');
const { promiseHooks } = require('node:v8');
const { makeNote } = require('./note.js');
const { enableQuietHook } = require('./quiet_hook.js');
const stack = require('./stack.js');

/** @type {ReturnType<typeof makeNote<stack.Place | undefined>>} */
const places = makeNote();

/** @type {object | undefined} The promise whose reaction is running. */
let reaction;
let followsResources = false;
let followsPromises = false;

/**
 * The project's line that led here. If there is none, a package's.
 * @param {Function} above The agent's outermost function on the stack.
 */
function here(above) {
  const site = stack.projectSite(above);
  if (site?.inProject) return site;
  const earlier = places.get(reaction ?? executionAsyncResource());
  if (!earlier?.inProject) return site ?? earlier;
  return earlier.package || !site?.package ? earlier : { ...earlier, package: site.package };
}

/** @type {(id: number, type: string, trigger: number, resource: object) => void} */
function initResource(id, type, trigger, resource) {
  if (type !== 'PROMISE') places.set(resource, here(initResource));
}

/** @param {object} promise */
function initPromise(promise) {
  places.set(promise, here(initPromise));
}

/**
 * Call it before enabling a hook that asks `of` about its resource. Without `promises` it costs far
 * less, and follows an `await` only while the project's function still waits for it.
 */
function start({ promises = true } = {}) {
  if (!followsResources) enableQuietHook({ init: initResource });
  followsResources = true;
  if (!promises || followsPromises) return;
  followsPromises = true;
  promiseHooks.createHook({
    init: initPromise,
    before: (promise) => void (reaction = promise),
    after: () => void (reaction = undefined),
  });
}

module.exports = {
  here,
  /** @param {object} made A promise, or a resource of async_hooks. */
  of: (made) => places.get(made),
  start,
};
