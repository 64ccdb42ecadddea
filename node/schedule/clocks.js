'use strict';
// Tells the scheduler when the project's code is about to read a clock.

const { makeSampler, placeOf } = require('./callers.js');
const { wrap } = require('./realms.js');

// Of the later reads at one site, only ever fewer are choices.
const READS_PER_SITE = 16;

const { apply, construct } = Reflect;

/**
 * @param {import('./index.js').Addon} addon
 * @returns {(realm: import('./realms.js').Realm) => void}
 */
function start(addon) {
  const callerOf = makeSampler();
  /** @type {Map<string, number>} */
  const reads = new Map();

  /** @type {(above: Function, isDate: boolean) => void} */
  function beforeRead(above, isDate) {
    const site = addon.scheduleChooses() && callerOf(above).site;
    if (!site) return;
    const count = (reads.get(site) ?? 0) + 1;
    reads.set(site, count);
    if (count > READS_PER_SITE && count & (count - 1)) return;
    if (addon.scheduleFlags()) addon.schedulePlace(0, placeOf(above));
    addon.scheduleReadClock(Number(isDate));
  }

  /** @type {(isDate: boolean) => ProxyHandler<any>} */
  const reader = (isDate) => ({
    apply: function trap(read, self, given) {
      beforeRead(trap, isDate);
      return apply(read, self, given);
    },
  });

  const { performance } = require('node:perf_hooks');
  let holder = performance;
  while (holder && !Object.hasOwn(holder, 'now')) holder = Object.getPrototypeOf(holder);
  wrap(holder, 'now', reader(false));
  wrap(process.hrtime, 'bigint', reader(false));
  wrap(process, 'hrtime', reader(false));

  return ({ global, wrapClass }) => {
    wrap(global.Date, 'now', reader(true));
    wrapClass('Date', {
      ...reader(true),
      construct: function trap(Class, given, newTarget) {
        if (given.length === 0) beforeRead(trap, true);
        return construct(Class, given, newTarget);
      },
    });
  };
}

module.exports = { start };
