'use strict';
// Node shows the loop only its next timer. For long delays the scheduler must know two more things:
// the next short timer, for which an event may wait, and the long ones, which must not fire because
// of that. All times are milliseconds.

const { enableQuietHook } = require('../shared/quiet_hook.js');
const { originOf } = require('./callers.js');

// Also how long events may wait in all for the timers of one site, so that polling is not drawn out.
const SHORT = 50;
const LONG = 100;
// A long timer stays this far off, and takes this much delay or a quarter of its length.
const MARGIN = 40;
const LEAST_ROOM = 55;
// Each poll goes through all of them.
const MAX_TIMERS = 500;

/**
 * @typedef {{_idleTimeout: number, _idleStart: number | null, _repeat: number | null, _destroyed: boolean}} Timeout
 *
 * @typedef {object} Watched
 * @property {number} made On the loop's clock.
 * @property {string | undefined} site Of a short one.
 * @property {number} start Its `_idleStart` when the next two were taken.
 * @property {number} delayed
 * @property {number} delayedLong
 */

const { max, min } = Math;

/** @type {Map<string, number>} How long events have waited for each site, in the present test. */
const waited = new Map();
/** @type {{site: string, delayedLong: number} | undefined} The timer of the last poll. */
let offered;

function forgetWaits() {
  waited.clear();
  offered = undefined;
}

/**
 * @param {import('./index.js').Addon} addon
 * @returns {(delayed: number, delayedLong: number, told: Float64Array) => void} Fills in a rondo_engine_timers.
 */
function start(addon) {
  /** @type {Map<Timeout, Watched>} */
  const timers = new Map();
  /** From `_idleStart` to the loop's clock. A tick between the two reads can only make it seem less. */
  let base = -Infinity;
  /** Until then, there may be long timers that were not kept. */
  let blindUntil = 0;

  /** @type {(id: number, type: string, trigger: number, resource: any) => void} */
  function init(id, type, trigger, timer) {
    if (type !== 'Timeout' || !addon.scheduleChooses()) return;
    const length = timer._idleTimeout;
    if (!(length <= SHORT || length >= LONG)) return;
    const made = addon.scheduleClock();
    if (timers.size >= MAX_TIMERS) {
      if (length >= LONG) blindUntil = max(blindUntil, made + length);
      return;
    }
    // A runner's timers of up to 100 ms pace its reports.
    const origin = length <= LONG ? originOf(init) : undefined;
    if (origin?.isRunner) return;
    timers.set(timer, { made, site: length <= SHORT ? origin?.site : undefined, start: NaN, delayed: 0, delayedLong: 0 });
  }

  enableQuietHook({ init });

  return (delayed, delayedLong, told) => {
    if (offered) waited.set(offered.site, (waited.get(offered.site) ?? 0) + delayedLong - offered.delayedLong);
    offered = undefined;
    told.fill(Infinity);
    const now = addon.scheduleClock();
    for (const [timer, { made }] of timers) {
      if (timer._destroyed || timer._idleStart === null) timers.delete(timer);
      else base = max(base, made - timer._idleStart);
    }
    for (const [timer, watched] of timers) {
      const start = Number(timer._idleStart);
      const due = base + start + timer._idleTimeout;
      if (watched.site === undefined) {
        if (watched.start !== start) Object.assign(watched, { start, delayed, delayedLong });
        const limit = watched.delayed + max(LEAST_ROOM, timer._idleTimeout / 4);
        told[2] = min(told[2], due);
        told[3] = min(told[3], limit);
        if (delayedLong > watched.delayedLong) told[4] = min(told[4], limit);
      } else if (due < told[0] && (waited.get(watched.site) ?? 0) + due - now <= SHORT + 1) {
        told[0] = due;
        // What waits for an interval may take a whole round more.
        told[1] = due + max(MARGIN, timer._repeat ?? 0);
        offered = { site: watched.site, delayedLong };
      }
    }
    if (now < blindUntil) told[2] = now;
  };
}

module.exports = { forgetWaits, start };
