'use strict';
// The places in which a callback can wait and run: six phases, two queues, and the two ends.

/**
 * @typedef {'main' | 'timers' | 'pending' | 'idle' | 'poll' | 'check' | 'close' | 'ticks'
 *   | 'microtasks' | 'exit'} Place
 */

/** Clockwise, from the top of the ring. @type {Place[]} */
const PHASES = ['timers', 'pending', 'idle', 'poll', 'check', 'close'];

/** @type {Place[]} */
const QUEUES = ['ticks', 'microtasks'];

/** @type {Place[]} */
const PLACES = ['main', ...PHASES, ...QUEUES, 'exit'];

/** @param {Place} place */
const labelOf = (place) => (place === 'idle' ? 'idle, prepare' : place);

/**
 * As in Node's own diagram, idle and prepare share a place.
 * @param {string} phase
 */
const placeOfPhase = (phase) => /** @type {Place} */ (phase === 'prepare' ? 'idle' : phase);

module.exports = { PHASES, PLACES, QUEUES, labelOf, placeOfPhase };
