'use strict';
// The steps that the reader goes through in a track, and the state of the loop at each.

/** @import { Step, Track, Waiter } from './trace.js' */

/**
 * @typedef {{ total: number, first: Waiter[] }} Crowd those in one place, and the next to run
 * @typedef {object} Moment
 * @property {Tour} tour
 * @property {Step} step
 * @property {number} position the step's index in the tour
 * @property {Step} [cause] the nearest step in the tour that led to this one
 * @property {Record<Waiter['place'], Crowd>} waiting once the step has ended
 */

const { PLACES } = require('./places.js');
const { countLeading } = require('./search.js');

/** How many of a crowd are named. */
const NAMED = 3;
/** Waiters are indexed in blocks of this size, so that a search skips those that have all left. */
const BLOCK = 256;

/** @param {Step} step */
const isFolded = (step) => step.internal && !step.effects.some(({ what }) => what === 'output');

/**
 * Listeners that are never called would crowd out the rest, and most of them are Node's.
 * @param {Waiter} waiter
 */
function concernsProgram({ args, place, runs }) {
  if (runs && !isFolded(runs)) return true;
  return !args.internal && !(place === 'parked' && args.event);
}

/**
 * Leaves out Node's own callbacks, unless they write, and joins the sleeps between them.
 * @param {Step[]} all
 */
function fold(all) {
  /** @type {Step[]} */
  const steps = [];
  for (const step of all) {
    if (isFolded(step)) continue;
    const before = steps.at(-1);
    if (step.type !== 'wait' || before?.type !== 'wait') steps.push(step);
    else {
      const sleeps = (before.sleeps ?? 1) + 1;
      const slept = (before.slept ?? before.end - before.start) + step.end - step.start;
      steps[steps.length - 1] = { ...step, start: before.start, sleeps, slept };
    }
  }
  return steps;
}

class Tour {
  #waiters;
  /** For each block of waiters, the index of the step by which all have left. @type {number[]} */
  #emptyBy = [];

  /**
   * @param {Track} track
   * @param {boolean} internals
   */
  constructor(track, internals) {
    this.track = track;
    this.steps = internals ? track.steps : fold(track.steps);
    this.#waiters = internals ? track.waiters : track.waiters.filter(concernsProgram);
    for (const [index, { until }] of this.#waiters.entries()) {
      const block = Math.floor(index / BLOCK);
      this.#emptyBy[block] = Math.max(this.#emptyBy[block] ?? 0, until);
    }
  }

  /**
   * Where a step is, or if it is folded away, the next one.
   * @param {Step} step
   */
  positionOf(step) {
    return countLeading(this.steps, ({ index }) => index < step.index);
  }

  /**
   * @param {Step} wanted
   * @returns {Moment}
   */
  at(wanted) {
    const position = this.positionOf(wanted);
    const step = this.steps[position];
    let cause = step.parent;
    while (cause && this.steps[this.positionOf(cause)] !== cause) cause = cause.parent;
    return { tour: this, step, position, cause, waiting: this.#waitingAt(step.index) };
  }

  /** @param {Moment} moment */
  turnBefore({ position }) {
    const { turn } = this.steps[Math.max(0, position - 1)];
    return this.steps[countLeading(this.steps, (step) => step.turn < turn)];
  }

  /** @param {Moment} moment */
  turnAfter({ step: { turn } }) {
    const next = countLeading(this.steps, (step) => step.turn <= turn);
    return this.steps[Math.min(next, this.steps.length - 1)];
  }

  /** The callback that ran longest. */
  slowest() {
    const length = (/** @type {Step} */ step) =>
      step.type === 'callback' ? step.end - step.start : -1;
    return this.steps.reduce((worst, step) => (length(step) > length(worst) ? step : worst));
  }

  /** @param {number} index of a step */
  #waitingAt(index) {
    const crowds = [...PLACES, 'parked'].map((place) => [place, { total: 0, first: [] }]);
    const waiting = /** @type {Moment['waiting']} */ (Object.fromEntries(crowds));
    for (const [block, emptyBy] of this.#emptyBy.entries()) {
      if (emptyBy <= index) continue;
      const end = Math.min((block + 1) * BLOCK, this.#waiters.length);
      for (let at = block * BLOCK; at < end; at++) {
        const waiter = this.#waiters[at];
        if (waiter.from <= index && index < waiter.until) join(waiting[waiter.place], waiter);
      }
    }
    return waiting;
  }
}

/**
 * @param {Crowd} crowd
 * @param {Waiter} waiter
 */
function join(crowd, waiter) {
  crowd.total++;
  let rank = crowd.first.length;
  while (rank > 0 && waiter.due < crowd.first[rank - 1].due) rank--;
  if (rank === NAMED) return;
  crowd.first.splice(rank, 0, waiter);
  crowd.first.length = Math.min(crowd.total, NAMED);
}

module.exports = { NAMED, Tour, isFolded };
