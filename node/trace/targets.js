'use strict';
// Follows the listeners of an EventTarget, such as a worker's port. They are removed by identity, so
// they get no proxy: the dispatch of an event names the first one that the program has for it.

const { getEventListeners } = require('node:events');
const { intercept } = require('./follow.js');
const { makeNote } = require('../shared/note.js');
const { nameOf, ownCodeOf } = require('./owner.js');
const recorder = require('./recorder.js');
const sites = require('./sites.js');
const waiting = require('./waiting.js');

// Every event goes through this method, also one that comes from native code.
const DISPATCH = Symbol.for('nodejs.internal.kHybridDispatch');

/** It keeps neither the target nor the function alive. */
class TargetListener {
  /**
   * @param {EventTarget} target
   * @param {string} type
   * @param {Function} fn
   */
  constructor(target, type, fn) {
    this.target = new WeakRef(target);
    this.type = type;
    this.fn = new WeakRef(fn);
  }

  /** Named as it is on a timer. */
  get _destroyed() {
    const [target, fn] = [this.target.deref(), this.fn.deref()];
    return !target || !fn || !waiting.isListed(target, this.type, fn, getEventListeners);
  }
}

/**
 * The ids of a target's listeners, by the event's type.
 * @type {ReturnType<typeof makeNote<Map<string, WeakMap<Function, number>>>>}
 */
const schedules = makeNote();

/** @type {Parameters<typeof intercept>[2]} */
function prepareAdd([event, fn], above, target) {
  const code = ownCodeOf(fn, above);
  if (!code || typeof event !== 'string' || !(target instanceof EventTarget)) return;
  const place = sites.site(above);
  const queue = recorder.Queue.NONE;
  const id = recorder.schedule({ kind: 'event', queue, name: nameOf(fn), event, place, repeats: true });
  waiting.watch(new TargetListener(target, event, fn), id);
  const byType = schedules.get(target) ?? new Map();
  schedules.set(target, byType.set(event, (byType.get(event) ?? new WeakMap()).set(fn, id)));
}

/** @type {Parameters<typeof intercept>[2]} */
function prepareDispatch([, event], _above, target) {
  const ids = !recorder.state.own && target instanceof EventTarget && schedules.get(target)?.get(event);
  const first = ids && getEventListeners(target, event).find((fn) => ids.has(fn));
  if (ids && first) recorder.enter(ids.get(first) ?? 0);
}

function start() {
  if (!(DISPATCH in EventTarget.prototype)) return;
  intercept(EventTarget.prototype, 'addEventListener', prepareAdd);
  intercept(EventTarget.prototype, /** @type {any} */ (DISPATCH), prepareDispatch);
}

module.exports = { start };
