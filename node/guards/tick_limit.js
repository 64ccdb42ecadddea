'use strict';
// --max-ticks-per-iteration. Node's queue cannot be stopped halfway, so the ticks past the limit
// are kept out of it, and an immediate lets them in when the turn has changed.

const { AsyncResource } = require('node:async_hooks');
const { setImmediate } = require('node:timers');

/**
 * @typedef {object} Held
 * @property {unknown[]} args Of nextTick.
 * @property {AsyncResource} scope Keeps what AsyncLocalStorage held when it was called.
 * @property {Held} [next]
 */

/**
 * @param {import('./index.js').Addon} addon
 * @param {number} limit
 */
function start(addon, limit) {
  /** @type {Function} */
  const queue = process.nextTick;
  let turn = -1;
  let left = 0;
  /** @type {Held | undefined} */
  let first;
  /** @type {Held | undefined} */
  let last;

  function admit() {
    const now = addon.turn();
    if (now !== turn) left = limit;
    turn = now;
    return left-- > 0;
  }

  function releaseTicks() {
    for (; first && admit(); first = first.next)
      first.scope.runInAsyncScope(Reflect.apply, undefined, queue, process, first.args);
    if (first) setImmediate(releaseTicks);
    else last = undefined;
  }

  /** @param {unknown[]} args */
  function hold(args) {
    const held = { args, scope: new AsyncResource('HeldTick') };
    if (last) last.next = held;
    else setImmediate(releaseTicks);
    first ??= held;
    last = held;
  }

  /**
   * @param {unknown} callback
   * @param {unknown[]} args
   */
  process.nextTick = function nextTick(callback, ...args) {
    // Node itself refuses what is no function, and drops what comes during exit.
    const isOdd = typeof callback !== 'function' || Reflect.get(process, '_exiting');
    if (isOdd || (!first && admit())) queue(callback, ...args);
    else hold([callback, ...args]);
  };
}

module.exports = { start };
