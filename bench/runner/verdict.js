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
 * @property {string[]} misses what it fell short of
 * @property {'' | 'met' | 'level' | 'missed' | 'failed'} verdict
 */

/** The peers that rondo's own API should be ahead of, besides the baseline. */
const RIVALS = ['libev', 'libevent'];

/**
 * @param {number[]} values
 * @returns {Spread}
 */
function spread(values) {
  const sorted = [...values].sort((a, b) => a - b);
  const last = sorted.length - 1;
  const median = (sorted[Math.floor(last / 2)] + sorted[Math.ceil(last / 2)]) / 2;
  return { median, low: sorted[0], high: sorted[last] };
}

/**
 * A run that is too short to measure can read 0, which gives no ratio.
 * @type {(theirs: number, ours: number) => number}
 */
const ratioOf = (theirs, ours) => (theirs > 0 && ours > 0 ? theirs / ours : NaN);

/**
 * @param {Result} result
 * @param {string} contender
 * @returns {Standing}
 */
function standing({ samples, baseline = '', goal, sockets }, contender) {
  const own = samples[contender];
  if (own.length === 0) return { contender, misses: [], verdict: 'failed' };

  /**
   * Compares round by round, so that what slowed a whole round cancels out.
   * @type {(peer: string, by?: (theirs: number, ours: number) => number) => Spread | undefined}
   */
  const against = (peer, by = ratioOf) => {
    const rounds = (samples[peer] ?? []).map((theirs, i) => by(theirs, own[i])).filter(Number.isFinite);
    return rounds.length > 0 ? spread(rounds) : undefined;
  };

  const figure = spread(own);
  const hasRatio = contender !== baseline && goal?.limit === undefined;
  const ratio = hasRatio ? against(baseline) : undefined;
  /** @type {Standing} */
  const judged = { contender, figure, ratio, misses: [], verdict: '' };
  if (!goal || !isRondo(contender) || (hasRatio && !ratio)) return judged;

  let level = false;
  /** @type {(what: string, met: boolean, withinNoise?: boolean) => void} */
  const demand = (what, met, withinNoise) => {
    if (!met && withinNoise) level = true;
    else if (!met) judged.misses.push(what);
  };
  const extra = against(baseline, (theirs, ours) => ours - theirs);
  if (goal.limit !== undefined) demand('goal', figure.median <= goal.limit);
  if (goal.extra !== undefined && extra) demand('goal', extra.median <= goal.extra);
  if (goal.ratio !== undefined && ratio) {
    demand('goal', ratio.median >= goal.ratio, goal.level && ratio.high >= goal.ratio);
  }
  for (const rival of contender.startsWith('api-') ? RIVALS : []) {
    const lead = against(rival);
    if (lead) demand(rival, lead.median >= 1, sockets && lead.high >= 1);
  }
  judged.verdict = judged.misses.length > 0 ? 'missed' : level ? 'level' : 'met';
  return judged;
}

/** @param {Result} result */
const standings = (result) => Object.keys(result.samples).map((name) => standing(result, name));

module.exports = { standings };
