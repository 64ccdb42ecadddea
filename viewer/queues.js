'use strict';
// What waits in each place at any step of a track.

/** @import { Track, Waiter } from './track.js' */

/** @typedef {{ total: number, first: Waiter[] }} Waiting those in one place, and the next to run */

const { WAITING_PLACES } = require('./track.js');

/** How many of those in a place are named. */
const NAMED = 3;
/** Waiters are indexed in blocks of this size, so that a search skips those that have all left. */
const BLOCK = 256;
const PARKED = WAITING_PLACES.indexOf('parked');

class Queues {
  #track;
  /** For each waiter, whether the reader sees it. */
  #shown;
  /** For each block of waiters, the index of the step by which all that are shown have left. */
  #emptyBy;

  /**
   * @param {Track} track
   * @param {((step: number) => boolean) | undefined} isFolded if Node's own callbacks are left out
   */
  constructor(track, isFolded) {
    const { waiters, sorts } = track;
    this.#track = track;
    this.#shown = new Uint8Array(waiters.length);
    this.#emptyBy = new Int32Array(Math.ceil(waiters.length / BLOCK));
    const internal = sorts.map(({ args }) => Boolean(args.internal));
    const listens = sorts.map(({ args }) => Boolean(args.event));
    for (let at = 0; at < waiters.length; at++) {
      const [sort, runs] = [waiters.sort[at], waiters.runs[at]];
      // Listeners that are never called would crowd out the rest, and most of them are Node's.
      const dull = internal[sort] || (listens[sort] && waiters.place[at] === PARKED);
      if (isFolded && dull && (runs < 0 || isFolded(runs))) continue;
      const block = Math.floor(at / BLOCK);
      this.#shown[at] = 1;
      this.#emptyBy[block] = Math.max(this.#emptyBy[block], waiters.until[at]);
    }
  }

  /**
   * Once the step has ended.
   * @param {number} step
   */
  at(step) {
    const { place, due } = this.#track.waiters;
    const totals = WAITING_PLACES.map(() => 0);
    const firsts = WAITING_PLACES.map(() => /** @type {number[]} */ ([]));
    this.#forEach(step, (waiter) => {
      const first = firsts[place[waiter]];
      totals[place[waiter]]++;
      let rank = first.length;
      while (rank > 0 && due[waiter] < due[first[rank - 1]]) rank--;
      if (rank === NAMED) return;
      first.splice(rank, 0, waiter);
      if (first.length > NAMED) first.pop();
    });
    const entries = WAITING_PLACES.map((name, index) => [
      name,
      { total: totals[index], first: firsts[index].map((waiter) => this.#track.waiter(waiter)) },
    ]);
    return /** @type {Record<Waiter['place'], Waiting>} */ (Object.fromEntries(entries));
  }

  /**
   * The indices of all the waiters in a place, the next to run first.
   * @param {number} step
   * @param {Waiter['place']} name
   */
  allIn(step, name) {
    const { place, due } = this.#track.waiters;
    const wanted = WAITING_PLACES.indexOf(name);
    /** @type {number[]} */
    const found = [];
    this.#forEach(step, (waiter) => place[waiter] === wanted && found.push(waiter));
    return found.sort((one, other) => due[one] - due[other]);
  }

  /**
   * @param {number} step
   * @param {(waiter: number) => void} visit
   */
  #forEach(step, visit) {
    const { from, until } = this.#track.waiters;
    const count = this.#track.waitersAfter(step);
    for (let block = 0; block * BLOCK < count; block++) {
      if (this.#emptyBy[block] <= step) continue;
      for (let at = block * BLOCK, end = Math.min(at + BLOCK, count); at < end; at++)
        if (this.#shown[at] && from[at] <= step && step < until[at]) visit(at);
    }
  }
}

module.exports = { NAMED, Queues };
