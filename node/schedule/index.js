'use strict';
// The feature behind `rondo explore`, `--schedule` and `--virtual-time`.

/**
 * @typedef {object} Addon
 * @property {() => number} scheduleFlags
 * @property {(kind: number, place: string) => void} schedulePlace
 * @property {(place: string, connection?: string) => void} scheduleAnswer
 * @property {() => void} scheduleYield
 * @property {() => void} scheduleExpect
 * @property {() => number} scheduleClock
 * @property {(until: number) => void} scheduleCatchUp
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

/** @param {Addon} addon */
function start(addon) {
  followCompilation(addon);
  followAtomicsWait(addon);
  const flags = addon.scheduleFlags();
  if (flags) require('./places.js').start(addon, flags);
}

module.exports = { start };
