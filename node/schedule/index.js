'use strict';
// The feature behind `rondo explore`, `--schedule` and `--virtual-time`.

const places = require('./places.js');

/**
 * @typedef {object} Addon
 * @property {() => number} scheduleFlags
 * @property {(kind: number, place: string) => void} schedulePlace
 * @property {(place: string, connection?: string) => void} scheduleAnswer
 * @property {() => void} scheduleYield
 * @property {() => void} scheduleExpect
 * @property {() => number} scheduleClock
 * @property {(until: number) => void} scheduleCatchUp
 * @property {() => number} scheduleHasValues
 * @property {() => number} scheduleHasLongDelays
 * @property {() => number} scheduleChooses
 * @property {(isDate: number) => void} scheduleReadClock
 * @property {(stream: number) => number} scheduleDrawNumber
 * @property {(stream: number, bytes: Uint8Array) => void} scheduleDrawBytes
 * @property {() => void} scheduleNoteDraw
 * @property {() => number} scheduleCollect
 * @property {(call: (hasMoved: number, delayed: number, delayedLong: number) => Float64Array | undefined) => void} scheduleBeforePoll
 */

/**
 * Jobs that were put off run while a thread waits. A wait that ran out has taken its time, on the
 * virtual clock too.
 * @param {Addon} addon
 */
function followAtomicsWait(addon) {
  Atomics.wait = new Proxy(Atomics.wait, {
    apply(wait, self, given) {
      if (!(given[3] <= 0)) addon.scheduleYield();
      const began = addon.scheduleClock();
      const result = Reflect.apply(wait, self, given);
      if (result === 'timed-out' && given[3] > 0) addon.scheduleCatchUp(began + Math.ceil(given[3]));
      return result;
    },
  });
}

/**
 * V8 compiles on threads of its own, as it does for the parser of the first `fetch`.
 * @param {Addon} addon
 */
function followCompilation(addon) {
  /** @type {any} */
  const wasm = Reflect.get(globalThis, 'WebAssembly');
  for (const name of wasm ? ['compile', 'instantiate'] : []) {
    wasm[name] = new Proxy(wasm[name], {
      apply(compile, self, given) {
        addon.scheduleExpect();
        return Reflect.apply(compile, self, given);
      },
    });
  }
}

/**
 * What a schedule chooses beside the order: readings of the clock, random numbers and collections.
 * @param {Addon} addon
 */
function followValues(addon) {
  const { nextTurn } = require('./callers.js');
  const garbage = require('./garbage.js').start(addon);
  const steps = [require('./clocks.js').start(addon), require('./random.js').start(addon), garbage.prepare];
  require('./realms.js').eachRealm((realm) => steps.forEach((step) => step(realm)));
  const tellTimers = addon.scheduleHasLongDelays() ? require('./timers.js').start(addon) : undefined;
  const timers = tellTimers && new Float64Array(5);
  addon.scheduleBeforePoll((hasMoved, delayed, delayedLong) => {
    // First, so that no timer that is over keeps its garbage.
    if (timers) tellTimers(delayed, delayedLong, timers);
    if (hasMoved) nextTurn();
    garbage.beforePoll(hasMoved);
    return timers;
  });
}

let followsPlaces = false;

/**
 * Where the world asks for them. A test runner's worker needs none until its tests begin.
 * @param {Addon} addon
 */
function followPlaces(addon) {
  const flags = followsPlaces ? 0 : addon.scheduleFlags();
  followsPlaces ||= flags !== 0;
  if (flags) places.start(addon, flags);
}

/** A child with an environment of its own was lent these; see src/schedule/lent_variables.c. */
function returnLentVariables() {
  const { env } = process;
  const { RONDO_LENT: libraries, RONDO_AGENT_OPTION: option = '' } = env;
  if (libraries === undefined) return;
  const own = { LD_PRELOAD: libraries, NODE_OPTIONS: env.NODE_OPTIONS?.replace(`${option} `, '') };
  for (const name of ['RONDO_LENT', 'RONDO_WORLD', 'RONDO_AGENT', 'RONDO_AGENT_OPTION']) delete env[name];
  for (const [name, value] of Object.entries(own))
    if (value) env[name] = value;
    else delete env[name];
}

/** @param {Addon} addon */
function start(addon) {
  returnLentVariables();
  followCompilation(addon);
  followAtomicsWait(addon);
  if (addon.scheduleHasValues()) followValues(addon);
  followPlaces(addon);
}

module.exports = { followPlaces, start };
