'use strict';
// The ticks that wait, by their asyncId. They are the most numerous callbacks, and each is sure to
// run. A Map that is filled and emptied all the time keeps rehashing, so it has only those whose
// slot is taken.

/** @typedef {Record<string | symbol, unknown>} Tick */

const SLOTS = 256;
const asyncIds = new Float64Array(SLOTS).fill(NaN);
const values = new Int32Array(SLOTS);
/** @type {Map<number, number>} */
const crowded = new Map();
let count = 0;

/**
 * The first tick is held for good. If a full collection finds none, V8 forgets their shape, and
 * nextTick is slow from then on, in Node 24 by a third of what a small request takes. Loading the
 * agent brings such a collection about.
 * @type {Tick | undefined}
 */
let first;
let firstId = NaN;
let firstIsSpent = false;

/**
 * Lets go of its function, its arguments, and what hooks such as AsyncLocalStorage have put on it.
 * @param {Tick} tick
 */
function empty(tick) {
  for (const key of Reflect.ownKeys(tick)) {
    if (Object(tick[key]) === tick[key]) Reflect.set(tick, key, undefined);
  }
  firstIsSpent = false;
}

/**
 * @param {number} asyncId
 * @param {Tick} tick
 * @param {number} value An integer of 32 bits.
 */
function keep(asyncId, tick, value) {
  if (!first) [first, firstId] = [tick, asyncId];
  count++;
  const slot = asyncId & (SLOTS - 1);
  if (!Number.isNaN(asyncIds[slot])) return void crowded.set(asyncId, value);
  asyncIds[slot] = asyncId;
  values[slot] = value;
}

/**
 * Gives 0 if that is no tick.
 * @param {number} asyncId
 */
function take(asyncId) {
  // Not when it ended, since the program's `after` hooks were still to see it then.
  if (firstIsSpent && first) empty(first);
  const slot = asyncId & (SLOTS - 1);
  if (asyncIds[slot] === asyncId) {
    count--;
    asyncIds[slot] = NaN;
    return values[slot];
  }
  const value = crowded.size > 0 ? crowded.get(asyncId) : undefined;
  if (value === undefined) return 0;
  count--;
  crowded.delete(asyncId);
  return value;
}

/** @param {number} asyncId */
function ended(asyncId) {
  if (asyncId === firstId) firstIsSpent = true;
}

module.exports = { any: () => count > 0, ended, keep, take };
