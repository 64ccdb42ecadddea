'use strict';
// The ticks that wait, by their asyncId. They are the most numerous callbacks, and each is sure to
// run. A Map that is filled and emptied all the time keeps rehashing, so it has only those whose
// slot is taken.

const SLOTS = 256;
const asyncIds = new Float64Array(SLOTS).fill(NaN);
const values = new Int32Array(SLOTS);
/** @type {Map<number, number>} */
const crowded = new Map();
let count = 0;

/**
 * @param {number} asyncId
 * @param {number} value An integer of 32 bits.
 */
function keep(asyncId, value) {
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

module.exports = { any: () => count > 0, keep, take };
