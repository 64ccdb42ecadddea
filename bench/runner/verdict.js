'use strict';
// From a row's samples to medians, ratios and whether its goal is met.

const { isRondo } = require('./contenders');

/**
 * @typedef {import('./measure').Result} Result
 * @typedef {{ median: number, low: number, high: number }} Spread
 *
 * @typedef {object} Standing
 * @property {string} contender
 * @property {Spread} [figure] absent if the contender failed
 * @property {Spread} [ratio] how many times better than the baseline
 * @property {Spread} [extra] how much more than the baseline
 * @property {'' | 'met' | 'missed' | 'failed'} verdict by the median alone
 * @property {boolean} close the goal lies within the spread, so more rounds may change the verdict
 */

const CONFIDENCE = 0.9;

/**
 * How many values can be left out at each end of `count` sorted ones, so that the rest still hold
 * the true median with the confidence above. Each value is below that median with a chance of 1/2.
 * @param {number} count
 */
function outliers(count) {
  let exactly = 0.5 ** count;
  let atMost = exactly;
  for (let left = 0; ; left++) {
    exactly *= (count - left) / (left + 1);
    atMost += exactly;
    if (2 * atMost > 1 - CONFIDENCE) return left;
  }
}

/**
 * The median and its confidence interval. With up to seven values, that is their whole range.
 * @param {number[]} values
 * @returns {Spread}
 */
function spread(values) {
  const sorted = [...values].sort((a, b) => a - b);
  const last = sorted.length - 1;
  const median = (sorted[Math.floor(last / 2)] + sorted[Math.ceil(last / 2)]) / 2;
  const left = outliers(sorted.length);
  return { median, low: sorted[left], high: sorted[last - left] };
}

/**
 * @param {Result} result
 * @param {string} contender
 * @returns {Standing}
 */
function standing({ samples, baseline = '', goal }, contender) {
  const own = samples[contender];
  if (own.length === 0) return { contender, verdict: 'failed', close: false };

  /**
   * Compares round by round, so that what slowed a whole round cancels out.
   * @param {(theirs: number, ours: number) => number} compare
   */
  const againstBaseline = (compare) => {
    const theirs = contender === baseline ? [] : (samples[baseline] ?? []);
    const rounds = theirs.map((sample, i) => compare(sample, own[i])).filter(Number.isFinite);
    return rounds.length > 0 ? spread(rounds) : undefined;
  };

  /** @type {Standing} */
  const judged = { contender, figure: spread(own), verdict: '', close: false };
  if (goal?.extra !== undefined) {
    judged.extra = againstBaseline((theirs, ours) => ours - theirs);
  } else if (goal?.limit === undefined) {
    // A run that is too short to measure can read 0, which gives no ratio.
    judged.ratio = againstBaseline((theirs, ours) => (theirs && ours ? theirs / ours : NaN));
  }
  const measured = goal?.limit === undefined ? (judged.ratio ?? judged.extra) : judged.figure;
  if (!goal || !measured || !isRondo(contender)) return judged;

  /** @param {number} value */
  const meets = (value) =>
    value >= (goal.ratio ?? -Infinity) && value <= (goal.extra ?? goal.limit ?? Infinity);
  judged.verdict = meets(measured.median) ? 'met' : 'missed';
  judged.close = meets(measured.low) !== meets(measured.high);
  return judged;
}

/** @param {Result} result */
const standings = (result) => Object.keys(result.samples).map((name) => standing(result, name));

module.exports = { spread, standings };
