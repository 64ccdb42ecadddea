'use strict';
// Keeps the reader's position in the page's address, so that Back, a reload or a link returns to it.

/**
 * `track` and `step` are indices, and `request` is an id or 0.
 * @typedef {{ track: number, step: number, request: number, internals: boolean }} Position
 */

// Browsers refuse to change the address more than 100 times in 10 s.
const BURST = 40;
const PACE = 200;

let credit = BURST;
let wanted = '';

/** @returns {Position} */
function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  /** @param {string} name */
  const field = (name) => Math.max(0, Math.floor(Number(fields.get(name))) || 0);
  return { track: field('track'), step: field('step'), request: field('request'), internals: field('internals') > 0 };
}

function flush() {
  if (!wanted || credit < 1) return;
  credit--;
  history.replaceState(null, '', wanted);
  wanted = '';
}

/** @param {Position} position */
function writeAddress(position) {
  const fields = Object.entries(position).filter(([name, value]) => value || name === 'step');
  const hash = fields.map(([name, value]) => `${name}=${Number(value)}`).join('&');
  wanted = hash === location.hash.slice(1) ? '' : `#${hash}`;
  flush();
}

setInterval(() => {
  credit = Math.min(credit + 1, BURST);
  flush();
}, PACE);

module.exports = { readAddress, writeAddress };
