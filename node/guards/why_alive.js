'use strict';
// JavaScript's part of the list of what keeps a loop alive. The loop knows its handles and
// operations, and is only told their lines. Timers and immediates are Node's own, and are kept here.

const { executionAsyncResource } = require('node:async_hooks');
const { enableQuietHook } = require('../shared/quiet_hook.js');
const { makeNote } = require('../shared/note.js');
const origin = require('../shared/origin.js');
const stack = require('../shared/stack.js');

/**
 * @typedef {{kind: 'timer' | 'immediate' | 'wake-up', what: string, where: string}} Reason
 * @typedef {{_destroyed: boolean, _repeat?: unknown, _idleTimeout?: number, hasRef(): boolean}} Timer
 */

// Node makes each of these just before the loop's handle or operation.
const OF_LOOP =
  /^(TCP|PIPE|TTY|UDP|PROCESS|SIGNAL|FSEVENT|WRITE|SHUTDOWN|FSREQ|FILEHANDLECLOSE|GET\w+INFO|STATWATCHER|MESSAGEPORT|QUERY)|REQUEST$/;

/** @type {ReturnType<typeof makeNote<string | undefined>>} */
const places = makeNote();

/** @type {Timer[]} */
let timers = [];
let sweepAt = 0;

/** @type {WeakRef<{threadId: number, hasRef(): boolean}>[]} */
let workers = [];

/** @type {import('./index.js').Addon} */
let addon;

/**
 * The program's line; or, where Node acts by itself, that of what has led it to.
 * @param {number} asyncId
 * @param {object} resource
 */
function placeOf(asyncId, resource) {
  const site = origin.of(resource) ?? stack.siteOf(asyncId, init);
  return site ? stack.describe(site) : places.get(executionAsyncResource());
}

/** @param {Timer} timer */
function keepTimer(timer) {
  if (timers.push(timer) < sweepAt) return;
  timers = timers.filter((each) => !each._destroyed);
  sweepAt = 2 * timers.length + 64;
}

/**
 * `listen` and `bind` go on in the answer to a lookup, which for a numeric address is such a tick.
 * @param {{args?: unknown[]}} tick
 */
const answersLookup = ({ args }) => args !== undefined && args[0] === null && args.length > 1;

/** @type {(asyncId: number, type: string, trigger: number, resource: any) => void} */
function init(asyncId, type, trigger, resource) {
  if (type === 'TickObject') {
    if (answersLookup(resource)) places.set(resource, placeOf(asyncId, resource));
  } else if (type === 'Timeout' || type === 'Immediate') {
    // Only Node can make a timer that is unreferenced from the start.
    if (type === 'Timeout' && !resource.hasRef()) return;
    // A timer that is refreshed after it ran comes here again.
    places.set(resource, places.get(resource) ?? placeOf(asyncId, resource));
    keepTimer(resource);
  } else if (type === 'WORKER') {
    places.set(resource, placeOf(asyncId, resource));
    workers = [...workers.filter((each) => each.deref()), new WeakRef(resource)];
  } else if (type !== 'PROMISE' && OF_LOOP.test(type)) {
    const place = placeOf(asyncId, resource);
    places.set(resource, place);
    addon.setNextPlace(place);
  }
}

/** @type {(kind: Reason['kind'], what: string, resource: object) => Reason} */
const reason = (kind, what, resource) => ({ kind, what, where: places.get(resource) ?? '' });

/** @param {Timer} timer */
function reasonOfTimer(timer) {
  const delay = timer._idleTimeout;
  if (delay === undefined) return reason('immediate', 'immediate', timer);
  return reason('timer', `${timer._repeat ? 'interval' : 'timer'} of ${delay} ms`, timer);
}

/** @returns {Reason[]} */
function list() {
  const waiting = [...new Set(timers)].filter((timer) => !timer._destroyed && timer.hasRef());
  const reasons = waiting.map(reasonOfTimer);
  for (const worker of workers.map((each) => each.deref()))
    if (worker?.hasRef()) reasons.push(reason('wake-up', `worker ${worker.threadId}`, worker));
  return reasons;
}

/** @param {import('./index.js').Addon} given */
function start(given) {
  addon = given;
  // A trace has this list too, and cannot spare a stack trace for each tick.
  if (process.env.RONDO_WHY_ALIVE_SIGNAL) origin.start({ promises: false });
  enableQuietHook({ init });
  return list;
}

module.exports = { start };
