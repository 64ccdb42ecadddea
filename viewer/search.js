'use strict';
// Binary search.

/**
 * Counts the items at the start of a list that pass a test. All later ones must fail it.
 * @template T
 * @param {ArrayLike<T>} items
 * @param {(item: T) => boolean} passes
 */
function countLeading(items, passes) {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

module.exports = { countLeading };
