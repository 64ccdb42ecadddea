'use strict';
// Follows the events of one track, and works out what waited where during each step.

/** @import { Sort } from './track.js' */
/** @import { Handler, Shape } from './unpack.js' */

const { PHASES, placeOfPhase } = require('./places.js');
const { Flag, NEVER, Track, WAITING_PLACES } = require('./track.js');
const { Field } = require('./unpack.js');
const { shorten, siteOf } = require('./words.js');

const LONGEST_LABEL = 120;
/** In microseconds: what adding two times may be off by. */
const ROUNDING = 0.01;
const [MAIN, POLL, MICROTASKS, EXIT, PARKED] = /** @type {const} */ ([
  'main',
  'poll',
  'microtasks',
  'exit',
  'parked',
]).map((place) => WAITING_PLACES.indexOf(place));

/**
 * A function without a name goes by what it is for.
 * @param {Shape} shape
 */
function labelOf({ name, args: { kind, event } }) {
  if (kind === 'main') return 'main code';
  if (name && name !== '(anonymous)') return shorten(name, LONGEST_LABEL);
  return event ? `on '${shorten(event, LONGEST_LABEL)}'` : (kind ?? 'callback');
}

/**
 * Its index among the places.
 * @param {string} [name] of a phase or a queue
 */
function placeOf(name = '') {
  if (name === 'tick' || name === 'microtask') return WAITING_PLACES.indexOf(`${name}s`);
  return PHASES.includes(placeOfPhase(name)) ? WAITING_PLACES.indexOf(placeOfPhase(name)) : undefined;
}

/** Indices by id. A track's ids count up from anywhere, which an array holds better than a Map. */
class Ids {
  /** @type {number[]} */
  #indices = [];
  #first = NaN;

  /** @param {number} id */
  get(id) {
    return id >= this.#first ? (this.#indices[id - this.#first] ?? -1) : -1;
  }

  /**
   * @param {number} id
   * @param {number} index
   */
  set(id, index) {
    if (Number.isNaN(this.#first)) this.#first = id;
    if (id >= this.#first) this.#indices[id - this.#first] = index;
  }
}

class TrackBuilder {
  #track = new Track();
  #callbacks = new Ids();
  /** By the id of its schedule, what is waiting now. */
  #waiting = new Ids();
  /** Whether step 0 stands for a C program's main code, which has no event of its own. */
  #mainIsImplied = false;
  /** The stream whose last line has not ended. */
  #openLine = '';
  #time = 0;

  /**
   * @param {Shape} shape
   * @returns {Handler}
   */
  handlerFor(shape) {
    const { args } = shape;
    switch (shape.cat) {
      case 'callback':
        return this.#callbackHandler(shape);
      case 'wait': {
        const sort = this.#sort('wait', 'waits', { ...args, phase: 'poll' });
        return (numbers) => void this.#step(sort, POLL, Flag.WAIT, numbers);
      }
      case 'schedule':
        return this.#scheduleHandler(shape);
      case 'ready':
        return (numbers) => this.#move(numbers, MICROTASKS);
      case 'restart':
        return (numbers) => this.#move(numbers);
      case 'cancel':
        return (numbers) => void this.#leave(numbers[Field.schedule], this.#stepAt(numbers));
      case 'output':
      case 'note': {
        const sort = this.#sort(shape.cat === 'note' ? 'note' : shape.name, '', args);
        return (numbers, text) => this.#write(sort, this.#stepAt(numbers), text);
      }
      case 'error':
        return (numbers, text) => this.#fail(shape, this.#stepAt(numbers), text);
      case 'request':
        return (numbers) => this.#request(shape, numbers);
      case 'sample':
        return (numbers) => this.#sample(args, this.#stepAt(numbers));
      case 'gc':
        return ({ [Field.ts]: start, [Field.dur]: time }) => void this.#track.collections.push({ start, end: start + time });
      case 'exit':
        return () => void (this.#track.exit = args);
      default:
        return () => {};
    }
  }

  finish() {
    const { steps, waiters, sorts } = this.#track;
    const last = steps.length ? sorts[steps.sort[steps.length - 1]] : undefined;
    const cutShort = last?.args.unfinished || (last?.type === 'wait' && !last.args.woke);
    // Listeners and handles outlive a loop that has run out of work, but they wait for nothing.
    for (let at = 0; at < waiters.length && !cutShort; at++) {
      const idle = waiters.place[at] === PARKED || waiters.place[at] === POLL;
      if (idle && waiters.until[at] === NEVER) waiters.until[at] = steps.length;
    }
    this.#step(this.#sort('end', 'the end', {}), EXIT, Flag.EXITING, numbersAt(this.#time));
    for (let at = 0; at < this.#track.pieces.length; at++)
      steps.flags[this.#track.pieces.step[at]] |= Flag.WRITES;
    return this.#track;
  }

  /**
   * @param {string} type
   * @param {string} label
   * @param {Sort['args']} args
   */
  #sort(type, label, args) {
    return this.#track.sorts.push({ type, label, args, site: siteOf(args.projectAt ?? args.at) }) - 1;
  }

  /**
   * @param {number} sort
   * @param {number} place
   * @param {number} flags
   * @param {Float64Array} numbers
   */
  #step(sort, place, flags, numbers) {
    const { steps, waiters } = this.#track;
    const index = steps.add();
    const turn = numbers[Field.turn];
    steps.sort[index] = sort;
    steps.place[index] = place;
    steps.flags[index] = flags;
    steps.turn[index] = turn >= 0 || index === 0 ? turn : steps.turn[index - 1];
    steps.start[index] = numbers[Field.ts];
    steps.end[index] = numbers[Field.ts] + (numbers[Field.dur] || 0);
    steps.parent[index] = this.#callbacks.get(numbers[Field.parent]);
    steps.settler[index] = this.#callbacks.get(numbers[Field.settledBy]);
    steps.waiter[index] = this.#leave(numbers[Field.schedule], index);
    steps.firstWaiter[index] = waiters.length;
    steps.request[index] = numbers[Field.request];
    steps.waited[index] = numbers[Field.waited];
    steps.awaited[index] = numbers[Field.awaited];
    steps.timeout[index] = numbers[Field.timeout];
    this.#time = Math.max(this.#time, steps.end[index]);
    return index;
  }

  /**
   * The callback in which an event happened or, if there is none, the step that is to come next.
   * @param {Float64Array} numbers
   */
  #stepAt(numbers) {
    const { steps } = this.#track;
    const time = numbers[Field.ts];
    if (steps.length === 0) {
      this.#mainIsImplied = true;
      this.#step(this.#sort('callback', 'main code', {}), MAIN, 0, numbersAt(time));
    }
    const last = steps.length - 1;
    if (last === 0 && this.#mainIsImplied) steps.end[0] = time;
    return !(steps.flags[last] & Flag.WAIT) && time <= steps.end[last] + ROUNDING ? last : last + 1;
  }

  /**
   * @param {Shape} shape
   * @returns {Handler}
   */
  #callbackHandler(shape) {
    const { args } = shape;
    const { steps, waiters, sorts, requests } = this.#track;
    const sort = this.#sort('callback', labelOf(shape), args);
    const isHook = args.kind === 'exit' || args.event === 'exit' || args.event === 'beforeExit';
    const outside = args.phase === 'main';
    const place = placeOf(args.queue) ?? placeOf(args.phase);
    const flags = args.internal ? Flag.INTERNAL : 0;
    this.#track.node ||= args.internal || /\.[cm]?[jt]sx?:\d+$/.test(args.at ?? '');
    return (numbers) => {
      const exiting = outside && (isHook || steps.flags[steps.length - 1] & Flag.EXITING);
      const index = exiting
        ? this.#step(sort, place ?? EXIT, flags | Flag.EXITING, numbers)
        : this.#step(sort, place ?? MAIN, flags, numbers);
      this.#callbacks.set(numbers[Field.id], index);
      const request = steps.request[index] && !flags ? requests.get(steps.request[index]) : undefined;
      if (request && steps.start[index] <= request.start + (request.args.duration ?? 0))
        request.last = index;
      const waiter = steps.waiter[index];
      for (let stay = waiter; stay >= 0; stay = waiters.before[stay]) waiters.runs[stay] = index;
      if (waiter < 0 || !sorts[waiters.sort[waiter]].args.repeats) return;
      const again = this.#enter(numbers[Field.schedule], waiters.sort[waiter], index + 1);
      this.#place(again, waiters.place[waiter], steps.start[index], waiters.delay[waiter]);
    };
  }

  /**
   * @param {Shape} shape
   * @returns {Handler}
   */
  #scheduleHandler(shape) {
    const sort = this.#sort('schedule', labelOf(shape), shape.args);
    const place = placeOf(shape.args.queue) ?? PARKED;
    return (numbers) => {
      const waiter = this.#enter(numbers[Field.id], sort, this.#stepAt(numbers));
      this.#place(waiter, place, numbers[Field.ts], numbers[Field.delay]);
    };
  }

  /**
   * Ends a stay and begins the next.
   * @param {Float64Array} numbers
   * @param {number} [place] if it is another
   */
  #move(numbers, place) {
    const { waiters } = this.#track;
    const step = this.#stepAt(numbers);
    const before = this.#leave(numbers[Field.schedule], step);
    if (before < 0) return;
    const waiter = this.#enter(numbers[Field.schedule], waiters.sort[before], step);
    this.#place(waiter, place ?? waiters.place[before], numbers[Field.ts], waiters.delay[before]);
    waiters.before[waiter] = before;
  }

  /**
   * @param {number} id of the schedule
   * @param {number} sort
   * @param {number} step from which it waits
   */
  #enter(id, sort, step) {
    const { steps, waiters } = this.#track;
    const index = waiters.add();
    waiters.sort[index] = sort;
    waiters.from[index] = step;
    waiters.until[index] = NEVER;
    waiters.addedBy[index] = step < steps.length ? step : -1;
    waiters.runs[index] = waiters.before[index] = -1;
    this.#waiting.set(id, index);
    return index;
  }

  /**
   * @param {number} waiter
   * @param {number} place
   * @param {number} time
   * @param {number} delay
   */
  #place(waiter, place, time, delay) {
    const { waiters } = this.#track;
    waiters.place[waiter] = place;
    waiters.due[waiter] = time + (delay || 0);
    waiters.delay[waiter] = delay;
  }

  /**
   * Gives the waiter, if there is one.
   * @param {number} id of the schedule
   * @param {number} until
   */
  #leave(id, until) {
    const waiter = this.#waiting.get(id);
    if (waiter < 0) return waiter;
    this.#track.waiters.until[waiter] = until;
    this.#waiting.set(id, -1);
    return waiter;
  }

  /**
   * @param {number} sort
   * @param {number} step
   * @param {string} written
   */
  #write(sort, step, written) {
    const { pieces, texts, lines, sorts } = this.#track;
    const stream = sorts[sort].type;
    for (let from = 0; from < written.length; ) {
      const end = written.indexOf('\n', from);
      const piece = pieces.add();
      pieces.sort[piece] = sort;
      pieces.step[piece] = step;
      pieces.begins[piece] = Number(from === 0);
      texts.push(written.slice(from, end < 0 ? undefined : end));
      if (this.#openLine !== stream) lines.push(piece);
      this.#openLine = end < 0 && stream !== 'note' && stream !== 'error' ? stream : '';
      from = end < 0 ? written.length : end + 1;
    }
  }

  /**
   * Node prints an error that ends the program by itself, so it is in no output event.
   * @param {Shape} shape
   * @param {number} step
   * @param {string} text
   */
  #fail({ args }, step, text) {
    const { steps, failures } = this.#track;
    failures.push({ step, text, handled: args.handled ?? false, site: siteOf(args.at) });
    if (step < steps.length) steps.flags[step] |= Flag.WRITES;
    if (!args.handled) this.#write(this.#sort('error', '', args), step, text);
  }

  /**
   * @param {Shape['args']} args
   * @param {number} step
   */
  #sample({ stack = [], covers = 0, request }, step) {
    const { samples } = this.#track;
    if (!samples.has(step)) samples.set(step, []);
    samples.get(step)?.push({ stack, covers, request });
  }

  /**
   * @param {Shape} shape
   * @param {Float64Array} numbers
   */
  #request({ name, args }, numbers) {
    const [id, start, first] = [numbers[Field.id], numbers[Field.ts], this.#stepAt(numbers)];
    this.#track.requests.set(id, { id, label: name, start, first, last: first, args });
  }
}

/** @param {number} time */
function numbersAt(time) {
  const numbers = new Float64Array(Object.keys(Field).length).fill(NaN);
  numbers[Field.ts] = time;
  return numbers;
}

module.exports = { TrackBuilder };
