'use strict';
// The steps that the reader goes through in a track, and the state of the loop at each. A step's
// `position` is its place in the tour; its `index` is its place in the track.

/** @import { Waiting } from './queues.js' */
/** @import { Effect, Request, Step, Track, Waiter } from './track.js' */

/**
 * @typedef {object} Moment
 * @property {Tour} tour
 * @property {Step} step
 * @property {number} position
 * @property {Step} [cause] the nearest step that led to this one and is not folded
 * @property {number[]} sequels the steps that it scheduled, itself or through folded ones
 * @property {Effect[]} effects
 * @property {Record<Waiter['place'], Waiting>} waiting once the step has ended
 */

const { Queues } = require('./queues.js');
const { countLeading } = require('./search.js');
const { Flag } = require('./track.js');

/**
 * Node's own callbacks are left out, unless they write.
 * @param {Track} track
 * @param {number} index
 */
const isFolded = ({ steps }, index) =>
  (steps.flags[index] & (Flag.INTERNAL | Flag.WRITES)) === Flag.INTERNAL;

/** @param {Track} track */
function countFolded(track) {
  let folded = 0;
  for (let index = 0; index < track.steps.length; index++) if (isFolded(track, index)) folded++;
  return folded;
}

/** What all the tours of a track share, as long as the same steps are folded. */
class Folding {
  /**
   * @param {Track} track
   * @param {boolean} internals whether none are
   */
  constructor(track, internals) {
    const { parent, length } = track.steps;
    this.track = track;
    this.internals = internals;
    /** @param {number} index */
    this.hides = (index) => !internals && isFolded(track, index);
    this.queues = new Queues(track, internals ? undefined : this.hides);
    /** For each step, its nearest ancestor that is not hidden. */
    this.causes = new Int32Array(length);
    for (let index = 0; index < length; index++) {
      const up = parent[index];
      this.causes[index] = up >= 0 && this.hides(up) ? this.causes[up] : up;
    }
  }

  /**
   * What a step scheduled, and the reactions to the promises that it settled.
   * @param {number} index
   */
  sequelsOf(index) {
    const { steps, waiters } = this.track;
    /** @type {number[]} */
    const found = [];
    if (steps.firstWaiter[index] === this.track.waitersAfter(index)) return found;
    for (let later = index + 1; later < steps.length; later++) {
      const waiter = steps.waiter[later];
      const follows = this.causes[later] === index || (waiter >= 0 && waiters.addedBy[waiter] === index);
      if (follows && !this.hides(later)) found.push(later);
    }
    return found;
  }
}

class Tour {
  /** @type {Int32Array | undefined} */
  #bySlowness;

  /**
   * @param {Folding} folding
   * @param {Request} [request] whose steps alone it has
   */
  constructor(folding, request) {
    const { steps } = folding.track;
    this.folding = folding;
    this.track = folding.track;
    this.request = request;
    const indices = new Int32Array(steps.length);
    const starts = new Float64Array(steps.length);
    let length = 0;
    for (let index = 0; index < steps.length; index++) {
      const leftOut = folding.hides(index) || (request && steps.request[index] !== request.id);
      if (leftOut && index !== request?.first) continue;
      // Sleeps with only folded callbacks between them are one step, which has the last one's index.
      const joins = !folding.internals && steps.flags[index] & steps.flags[indices[length - 1]] & Flag.WAIT;
      if (!joins) starts[length++] = steps.start[index];
      indices[length - 1] = index;
    }
    /** By position. */
    this.indices = indices.subarray(0, length);
    this.starts = starts.subarray(0, length);
  }

  /**
   * Where a step is, or if it is left out, the next one.
   * @param {number} index
   */
  positionOf(index) {
    return Math.min(countLeading(this.indices, (each) => each < index), this.indices.length - 1);
  }

  /** @param {number} index */
  has(index) {
    return this.indices[this.positionOf(index)] === index;
  }

  /** @param {number} position */
  step(position) {
    const { flags, start, end } = this.track.steps;
    const step = this.track.step(this.indices[position]);
    if (step.start === this.starts[position]) return step;
    let [sleeps, slept] = [0, 0];
    for (let index = (this.indices[position - 1] ?? -1) + 1; index <= step.index; index++) {
      if (!(flags[index] & Flag.WAIT)) continue;
      sleeps++;
      slept += end[index] - start[index];
    }
    return { ...step, start: this.starts[position], sleeps, slept };
  }

  /**
   * @param {number} wanted an index
   * @returns {Moment}
   */
  at(wanted) {
    const position = this.positionOf(wanted);
    const step = this.step(position);
    const cause = this.folding.causes[step.index];
    return {
      tour: this,
      step,
      position,
      cause: cause < 0 ? undefined : this.track.step(cause),
      sequels: this.folding.sequelsOf(step.index),
      effects: this.track.effectsOf(step.index),
      waiting: this.folding.queues.at(step.index),
    };
  }

  /** @param {Moment} moment */
  turnBefore({ position }) {
    const { turn } = this.track.steps;
    const wanted = turn[this.indices[Math.max(0, position - 1)]];
    return this.indices[countLeading(this.indices, (index) => turn[index] < wanted)];
  }

  /** @param {Moment} moment */
  turnAfter({ step }) {
    const next = countLeading(this.indices, (index) => this.track.steps.turn[index] <= step.turn);
    return this.indices[Math.min(next, this.indices.length - 1)];
  }

  /** The indices of its callbacks, the one that ran longest first. */
  bySlowness() {
    const { flags, start, end, length } = this.track.steps;
    return (this.#bySlowness ??= this.indices
      .filter((index) => !(flags[index] & Flag.WAIT) && index < length - 1)
      .sort((one, other) => end[other] - start[other] - (end[one] - start[one])));
  }
}

module.exports = { Folding, Tour, countFolded };
