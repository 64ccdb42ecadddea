'use strict';
// Reads a saved trace (docs/tracing.md) into tracks of steps. Times are microseconds.

/** @import { Place } from './places.js' */

/** @typedef {{ file: string, line: number }} Site */

/**
 * Something that the loop did: a callback, a sleep in poll, or the end.
 * @typedef {object} Step
 * @property {number} index among all the steps of its track
 * @property {'callback' | 'wait' | 'end'} type
 * @property {string} label
 * @property {Place} place
 * @property {string} phase a phase's name, `main` or `exit`
 * @property {number} turn
 * @property {number} start
 * @property {number} end
 * @property {boolean} internal
 * @property {Args} args
 * @property {Site} [site] the line that scheduled it
 * @property {Step} [parent] the callback that scheduled it
 * @property {Waiter} [waiter] how it waited
 * @property {Effect[]} effects
 * @property {number} [sleeps] how many sleeps a folded wait stands for
 * @property {number} [slept] and their sum
 */

/**
 * What a callback did at a line: it wrote, or it left something waiting in a place.
 * @typedef {{ site?: Site, what: Place | 'parked' | 'output' }} Effect
 */

/**
 * One stay of a callback in a place, from the step with index `from` to just before `until`.
 * What is `parked` is in no queue: it waits for a promise or an event.
 * @typedef {object} Waiter
 * @property {string} label
 * @property {Place | 'parked'} place
 * @property {Args} args of its `schedule` event
 * @property {Site} [site]
 * @property {number} from
 * @property {number} until
 * @property {number} due when it was added, or for a timer when it may fire
 * @property {Step} [addedBy]
 * @property {Step} [runs]
 */

/** @typedef {{ step: Step, stream: string, text: string }[]} OutputLine */

/**
 * @typedef {object} Track
 * @property {string} name
 * @property {boolean} node whether it runs JavaScript
 * @property {Step[]} steps
 * @property {Waiter[]} waiters
 * @property {OutputLine[]} output
 */

/**
 * @typedef {Partial<Record<'id' | 'turn' | 'schedule' | 'parent' | 'callback' | 'waited' | 'delay'
 *   | 'timeout', number> & Record<'name' | 'phase' | 'queue' | 'kind' | 'event' | 'at' | 'why'
 *   | 'woke' | 'text', string> & Record<'internal' | 'unfinished' | 'repeats', boolean>>} Args
 * @typedef {{ cat?: string, ph: string, name: string, pid: number, tid?: number, ts: number,
 *   dur?: number, args: Args }} TraceEvent
 * @typedef {{ command: string[], exit?: { code?: number, signal?: string },
 *   sources: Record<string, string>, leftOut: string[] }} Run
 * @typedef {Run & { tracks: Track[] }} Trace
 */

const { TrackBuilder } = require('./track_builder.js');

/**
 * @param {{ traceEvents: TraceEvent[], rondo: Run }} saved
 * @returns {Trace}
 */
function readTrace({ traceEvents, rondo }) {
  /** @type {Map<string, TrackBuilder>} */
  const builders = new Map();
  /** @type {Map<string, string | undefined>} */
  const names = new Map();
  for (const event of traceEvents) {
    const key = `${event.pid} ${event.tid}`;
    if (event.name === 'process_name' && event.ph === 'M')
      names.set(`${event.pid}`, event.args.name);
    else if (event.name === 'thread_name' && event.ph === 'M') names.set(key, event.args.name);
    else if (event.ph !== 'M') {
      const builder = builders.get(key) ?? new TrackBuilder();
      builders.set(key, builder);
      builder.add(event);
    }
  }
  const tracks = [...builders].map(([key, builder]) => {
    const [pid] = key.split(' ');
    return builder.finish(`${names.get(key) ?? 'loop'}: ${names.get(pid) ?? 'process'} (${pid})`);
  });
  return { ...rondo, tracks };
}

module.exports = { readTrace };
