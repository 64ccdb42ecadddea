'use strict';
// What one loop did. A track may have millions of steps, so they lie in typed columns, and become
// objects only to be shown. Steps and waiters name each other by index, and -1 is none. Times are
// microseconds.

/** @import { Place } from './places.js' */
/** @import { Args } from './unpack.js' */

/** @typedef {{ file: string, line: number }} Site */

/**
 * What like steps, waiters or pieces of output have in common.
 * @typedef {object} Sort
 * @property {string} type `callback`, `wait` or `end` for a step; the stream for output
 * @property {string} label
 * @property {Args} args
 * @property {Site} [site] the line that scheduled or wrote it
 */

/**
 * Something that the loop did: a callback, a sleep in poll, or the end.
 * @typedef {Sort & StepFields} Step
 * @typedef {object} StepFields
 * @property {number} index
 * @property {Place} place
 * @property {string} phase a phase's name, `main` or `exit`
 * @property {number} turn
 * @property {number} start
 * @property {number} end
 * @property {number} parent the callback that scheduled it
 * @property {number} settler the callback that ended an await
 * @property {number} waited NaN if it is not known, as are the next two
 * @property {number} awaited
 * @property {number} timeout of a sleep
 * @property {Waiter} [waiter] how it waited
 * @property {Request} [request] which it served
 * @property {number} [sleeps] how many sleeps a folded wait stands for
 * @property {number} [slept] and their sum
 */

/**
 * One stay of a callback in a place. What is `parked` is in no queue: it waits for a promise or an
 * event.
 * @typedef {Sort & WaiterFields} Waiter
 * @typedef {object} WaiterFields
 * @property {Place | 'parked'} place
 * @property {number} due when it was added, or for a timer when it may fire
 * @property {number} delay NaN if it is no timer
 * @property {number} addedBy
 * @property {number} runs
 */

/**
 * What a step did at a line: it wrote, it threw, or it left something waiting in a place.
 * @typedef {{ site?: Site, what: Place | 'parked' | 'output' | 'error', times: number }} Effect
 */

/**
 * `first` and `last` are the steps in which it came in, and the program's last one before it was over.
 * @typedef {{ id: number, label: string, start: number, first: number, last: number, args: Args }} Request
 */

/** @typedef {{ step: number, text: string, handled: boolean, site?: Site }} Failure */

/**
 * A stack, the innermost frame first, that stands for `covers` of a callback's time.
 * @typedef {{ stack: string[], covers: number, request?: string }} Sample
 */

const { countLeading } = require('./search.js');
const { PLACES } = require('./places.js');

/** The column `place` has an index of this. */
const WAITING_PLACES = /** @type {Waiter['place'][]} */ ([...PLACES, 'parked']);
const Flag = { WAIT: 1, INTERNAL: 2, WRITES: 4, EXITING: 8 };
const NEVER = 2 ** 31 - 1;
const FIRST_ROWS = 64;

/** Columns of one length, which grow together. */
class Table {
  length = 0;
  sort = new Uint32Array(FIRST_ROWS);

  /** Gives the index of a new row. */
  add() {
    if (this.length === this.sort.length) {
      for (const [name, column] of Object.entries(this)) {
        if (name === 'length') continue;
        const longer = new column.constructor(2 * column.length);
        longer.set(column);
        Reflect.set(this, name, longer);
      }
    }
    return this.length++;
  }
}

class Steps extends Table {
  place = new Uint8Array(FIRST_ROWS);
  flags = new Uint8Array(FIRST_ROWS);
  turn = new Uint32Array(FIRST_ROWS);
  start = new Float64Array(FIRST_ROWS);
  end = new Float64Array(FIRST_ROWS);
  parent = new Int32Array(FIRST_ROWS);
  settler = new Int32Array(FIRST_ROWS);
  waiter = new Int32Array(FIRST_ROWS);
  /** How many waiters there were when it began. */
  firstWaiter = new Uint32Array(FIRST_ROWS);
  /** Its id, or 0. */
  request = new Uint32Array(FIRST_ROWS);
  waited = new Float32Array(FIRST_ROWS);
  awaited = new Float32Array(FIRST_ROWS);
  timeout = new Float32Array(FIRST_ROWS);
}

class Waiters extends Table {
  place = new Uint8Array(FIRST_ROWS);
  /** It waits from this step to just before `until`. */
  from = new Int32Array(FIRST_ROWS);
  until = new Int32Array(FIRST_ROWS);
  due = new Float64Array(FIRST_ROWS);
  delay = new Float64Array(FIRST_ROWS);
  addedBy = new Int32Array(FIRST_ROWS);
  runs = new Int32Array(FIRST_ROWS);
  /** The stay that this one goes on from: before its promise settled, or its timer was restarted. */
  before = new Int32Array(FIRST_ROWS);
}

/** Output, cut at the ends of lines. */
class Pieces extends Table {
  step = new Int32Array(FIRST_ROWS);
  /** Whether it is the first of a write. */
  begins = new Uint8Array(FIRST_ROWS);
}

class Track {
  name = '';
  isWorker = false;
  /** Whether it runs JavaScript. */
  node = false;
  /** How it ended, if that is known. @type {Args | undefined} */
  exit;
  /** @type {Sort[]} */
  sorts = [];
  steps = new Steps();
  waiters = new Waiters();
  pieces = new Pieces();
  /** Of each piece. @type {string[]} */
  texts = [];
  /** The first piece of each line of output. @type {number[]} */
  lines = [];
  /** By id, in the order in which they came. @type {Map<number, Request>} */
  requests = new Map();
  /** Errors that nothing caught. @type {Failure[]} */
  failures = [];
  /** By step. Only a flight recording has these two. @type {Map<number, Sample[]>} */
  samples = new Map();
  /** Of garbage. @type {{ start: number, end: number }[]} */
  collections = [];

  /**
   * @param {number} index
   * @returns {Step}
   */
  step(index) {
    const { steps } = this;
    const sort = this.sorts[steps.sort[index]];
    return {
      ...sort,
      index,
      place: PLACES[steps.place[index]],
      phase: steps.flags[index] & Flag.EXITING ? 'exit' : (sort.args.phase ?? 'main'),
      turn: steps.turn[index],
      start: steps.start[index],
      end: steps.end[index],
      parent: steps.parent[index],
      settler: steps.settler[index],
      waited: steps.waited[index],
      awaited: steps.awaited[index],
      timeout: steps.timeout[index],
      waiter: steps.waiter[index] < 0 ? undefined : this.waiter(steps.waiter[index]),
      request: this.requests.get(steps.request[index]),
    };
  }

  /**
   * @param {number} index
   * @returns {Waiter}
   */
  waiter(index) {
    const { waiters } = this;
    return {
      ...this.sorts[waiters.sort[index]],
      place: WAITING_PLACES[waiters.place[index]],
      due: waiters.due[index],
      delay: waiters.delay[index],
      addedBy: waiters.addedBy[index],
      runs: waiters.runs[index],
    };
  }

  /**
   * How many waiters there are once a step has ended.
   * @param {number} index
   */
  waitersAfter(index) {
    return index + 1 < this.steps.length ? this.steps.firstWaiter[index + 1] : this.waiters.length;
  }

  /**
   * How many pieces of output there are once a step has ended.
   * @param {number} index
   */
  piecesAfter(index) {
    return countLeading(this.pieces.step.subarray(0, this.pieces.length), (step) => step <= index);
  }

  /**
   * @param {number} index of a step
   * @returns {Effect[]}
   */
  effectsOf(index) {
    const { waiters, pieces, sorts } = this;
    /** @type {Map<number, Effect>} */
    const effects = new Map();
    /** @type {(key: number, site: Site | undefined, what: Effect['what']) => void} */
    const count = (key, site, what) => {
      const effect = effects.get(key);
      if (effect) effect.times++;
      else effects.set(key, { site, what, times: 1 });
    };
    for (let at = this.steps.firstWaiter[index], end = this.waitersAfter(index); at < end; at++) {
      const { args, site } = sorts[waiters.sort[at]];
      const what = WAITING_PLACES[waiters.place[at]];
      const movedOn = what === 'parked' && waiters.until[at] === index;
      if (waiters.addedBy[at] !== index || args.internal || movedOn) continue;
      // The line of a reaction that an earlier step set up did not run in this one.
      const here = waiters.before[at] < 0 || waiters.addedBy[waiters.before[at]] === index;
      const key = (2 * waiters.sort[at] + Number(here)) * WAITING_PLACES.length + waiters.place[at];
      count(key, here ? site : undefined, what);
    }
    for (let at = this.piecesAfter(index - 1), end = this.piecesAfter(index); at < end; at++) {
      const { type, site } = sorts[pieces.sort[at]];
      if (pieces.begins[at] && type !== 'note')
        count(-1 - pieces.sort[at], site, type === 'error' ? 'error' : 'output');
    }
    return [...effects.values()];
  }
}

module.exports = { Flag, NEVER, Track, WAITING_PLACES };
