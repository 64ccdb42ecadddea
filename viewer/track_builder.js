'use strict';
// Follows the events of one track, and works out what waited where during each step.

/** @import { Place } from './places.js' */
/** @import { Args, OutputLine, Site, Step, TraceEvent, Track, Waiter } from './trace.js' */

const { PHASES, placeOfPhase } = require('./places.js');
const { shorten } = require('./words.js');

const LONGEST_LABEL = 120;
const TERMINAL_CODES = new RegExp(String.raw`${'\x1b'}\[[0-?]*[ -/]*[@-~]|\r`, 'g');

/**
 * @param {string} [at]
 * @returns {Site | undefined}
 */
function siteOf(at) {
  if (!at) return undefined;
  const colon = at.lastIndexOf(':');
  return { file: at.slice(0, colon), line: Number(at.slice(colon + 1)) };
}

/**
 * A function without a name goes by what it is for.
 * @param {TraceEvent} event
 */
function labelOf({ name, args: { kind, event } }) {
  if (kind === 'main') return 'main code';
  if (name && name !== '(anonymous)') return shorten(name, LONGEST_LABEL);
  return event ? `on '${shorten(event, LONGEST_LABEL)}'` : (kind ?? 'callback');
}

/**
 * @param {string} [name] of a phase or a queue
 * @returns {Place | undefined}
 */
function placeOf(name = '') {
  if (name === 'tick') return 'ticks';
  if (name === 'microtask') return 'microtasks';
  return PHASES.find((phase) => phase === placeOfPhase(name));
}

class TrackBuilder {
  /** @type {Step[]} */
  #steps = [];
  /** @type {Waiter[]} */
  #waiters = [];
  /** @type {OutputLine[]} */
  #output = [];
  /** @type {Map<number | undefined, Step>} */
  #callbacks = new Map();
  /** By the id of its schedule, what is waiting now. @type {Map<number | undefined, Waiter>} */
  #waiting = new Map();
  /** Written between two steps, so it goes with the next. @type {TraceEvent[]} */
  #strayOutput = [];
  #lineIsOpen = false;
  #turn = 0;
  #time = 0;
  #node = false;

  /** @param {TraceEvent} event */
  add(event) {
    this.#time = Math.max(this.#time, event.ts + (event.dur ?? 0));
    switch (event.cat) {
      case 'phase':
        this.#turn = event.args.turn ?? this.#turn;
        return;
      case 'callback':
        return this.#callback(event);
      case 'wait':
        return void this.#step('wait', 'waits', 'poll', event);
      case 'schedule':
        return this.#schedule(event);
      case 'ready':
        return this.#ready(event);
      case 'cancel':
        return this.#cancel(event);
      case 'output':
        return this.#write(event, this.#running(event));
    }
  }

  /**
   * @param {string} name
   * @returns {Track}
   */
  finish(name) {
    const last = this.#steps.at(-1);
    const cutShort = last?.args.unfinished || (last?.type === 'wait' && !last.args.woke);
    // Listeners and handles outlive a loop that has run out of work, but they wait for nothing.
    for (const waiter of cutShort ? [] : this.#waiting.values())
      if (waiter.place === 'parked' || waiter.place === 'poll') waiter.until = this.#steps.length;
    this.#step('end', 'the end', 'exit', { ts: this.#time, args: {} });
    return {
      name,
      node: this.#node,
      steps: this.#steps,
      waiters: this.#waiters,
      output: this.#output,
    };
  }

  /**
   * @param {Step['type']} type
   * @param {string} label
   * @param {string} phase
   * @param {{ ts: number, dur?: number, args: Args }} event
   */
  #step(type, label, phase, { ts, dur = 0, args }) {
    /** @type {Step} */
    const step = {
      index: this.#steps.length,
      type,
      label,
      place: placeOf(args.queue) ?? placeOf(phase) ?? (phase === 'exit' ? 'exit' : 'main'),
      phase,
      turn: args.turn ?? this.#turn,
      start: ts,
      end: ts + dur,
      internal: args.internal ?? false,
      args,
      site: siteOf(args.at),
      parent: this.#callbacks.get(args.parent),
      waiter: this.#waiting.get(args.schedule),
      effects: [],
    };
    this.#steps.push(step);
    for (const event of this.#strayOutput.splice(0)) this.#write(event, step);
    return step;
  }

  /**
   * The callback in which an event happened. A C program's main code has no event of its own.
   * @param {TraceEvent} event
   */
  #running({ ts }) {
    const step =
      this.#steps.at(-1) ?? this.#step('callback', 'main code', 'main', { ts, args: {} });
    const implied = step.index === 0 && step.args.id === undefined && step.type === 'callback';
    if (implied) step.end = ts;
    return step.type === 'callback' && ts <= step.end ? step : undefined;
  }

  /** @param {TraceEvent} event */
  #callback(event) {
    const { args } = event;
    const hook = args.kind === 'exit' || args.event === 'exit' || args.event === 'beforeExit';
    const exiting = args.phase === 'main' && (hook || this.#steps.at(-1)?.phase === 'exit');
    const phase = exiting ? 'exit' : (args.phase ?? 'main');
    const step = this.#step('callback', labelOf(event), phase, event);
    this.#callbacks.set(args.id, step);
    this.#node ||= args.internal || /\.[cm]?[jt]sx?:\d+$/.test(args.at ?? '');
    const { waiter } = step;
    if (!waiter) return;
    this.#leave(waiter, step.index);
    waiter.runs = step;
    if (waiter.args.repeats) this.#enter(waiter, waiter.place, step.start);
  }

  /** @param {TraceEvent} event */
  #schedule(event) {
    const { args, ts } = event;
    const job = { label: labelOf(event), args, site: siteOf(args.at) };
    const place = placeOf(args.queue) ?? 'parked';
    const step = this.#running(event);
    this.#enter(job, place, ts, step);
    if (!args.internal) step?.effects.push({ site: job.site, what: place });
  }

  /** @param {TraceEvent} event */
  #ready(event) {
    const waiter = this.#waiting.get(event.args.schedule);
    if (!waiter) return;
    const step = this.#running(event);
    this.#leave(waiter, step?.index ?? this.#steps.length);
    this.#enter(waiter, 'microtasks', event.ts, step);
    if (waiter.args.internal || !step) return;
    const parked = step.effects.at(-1);
    if (parked && parked.site === waiter.site && parked.what === 'parked')
      parked.what = 'microtasks';
    else step.effects.push({ what: 'microtasks' });
  }

  /** @param {TraceEvent} event */
  #cancel(event) {
    const waiter = this.#waiting.get(event.args.schedule);
    if (waiter) this.#leave(waiter, this.#running(event)?.index ?? this.#steps.length);
  }

  /**
   * @param {Pick<Waiter, 'label' | 'args' | 'site'>} job
   * @param {Waiter['place']} place
   * @param {number} time
   * @param {Step} [addedBy]
   */
  #enter({ label, args, site }, place, time, addedBy) {
    const from = addedBy?.index ?? this.#steps.length;
    const due = time + (args.delay ?? 0);
    const waiter = { label, place, args, site, from, until: Infinity, due, addedBy };
    this.#waiters.push(waiter);
    this.#waiting.set(args.id, waiter);
  }

  /**
   * @param {Waiter} waiter
   * @param {number} until
   */
  #leave(waiter, until) {
    waiter.until = until;
    this.#waiting.delete(waiter.args.id);
  }

  /**
   * @param {TraceEvent} event
   * @param {Step} [step]
   */
  #write(event, step) {
    if (!step) return void this.#strayOutput.push(event);
    step.effects.push({ site: siteOf(event.args.at), what: 'output' });
    const lines = (event.args.text ?? '').replace(TERMINAL_CODES, '').split('\n');
    for (const [index, text] of lines.entries()) {
      const last = index === lines.length - 1;
      if (last && !text) break;
      const open = this.#lineIsOpen && this.#output.at(-1)?.[0].stream === event.name;
      if (!open) this.#output.push([]);
      this.#output.at(-1)?.push({ step, stream: event.name, text });
      this.#lineIsOpen = last;
    }
  }
}

module.exports = { TrackBuilder };
