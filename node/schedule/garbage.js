'use strict';
// Lets the schedule collect garbage between two callbacks, once the program has a finalizer or a weak
// reference. A collection is slow, so it is a choice only soon after one was made, and then ever more
// seldom.

const { originOf, placeOf } = require('./callers.js');
const { wrap } = require('./realms.js');

const TURNS_IN_A_ROW = 8;
const MAX_COLLECTIONS = 48;
// More in one turn say nothing new.
const LOOKS_PER_TURN = 8;

const { apply, construct } = Reflect;

/** @param {import('./index.js').Addon} addon */
function start(addon) {
  /** Since the last finalizer or weak reference was made. */
  let turns = NaN;
  let looks = 0;
  let collections = 0;
  let place = '';

  /** @param {Function} above */
  function noteUse(above) {
    if (looks >= LOOKS_PER_TURN || !addon.scheduleChooses() || originOf(above).isRunner) return;
    looks++;
    turns = 0;
    if (addon.scheduleFlags()) place = placeOf(above) || place;
  }

  return {
    /** @param {import('./realms.js').Realm} realm */
    prepare({ global, wrapClass }) {
      wrap(global.FinalizationRegistry?.prototype, 'register', {
        apply: function trap(register, self, given) {
          noteUse(trap);
          return apply(register, self, given);
        },
      });
      wrapClass('WeakRef', {
        construct: function trap(Class, given, newTarget) {
          noteUse(trap);
          return construct(Class, given, newTarget);
        },
      });
    },

    /** @param {number} hasMoved Whether the loop has done anything since the last poll. */
    beforePoll(hasMoved) {
      if (!hasMoved && turns !== 0) return;
      looks = 0;
      const isChoice = ++turns <= TURNS_IN_A_ROW || (turns > 0 && (turns & (turns - 1)) === 0);
      if (!isChoice || collections >= MAX_COLLECTIONS) return;
      addon.schedulePlace(0, place);
      collections += addon.scheduleCollect();
    },
  };
}

module.exports = { start };
