'use strict';
// Tells the scheduler on which line of the program each operation begins.

const { createHook } = require('node:async_hooks');
const stack = require('../shared/stack.js');

// From rondo_world_flags and rondo_kind.
const NOTES = 2;
const KINDS = new Map([
  ['Timeout', 3],
  ['Immediate', 4],
]);

/**
 * @param {import('./index.js').Addon} addon
 * @param {number} flags
 */
function start(addon, flags) {
  /** @type {Map<number, { kind: number, place: string }>} */
  const resources = new Map();
  let current = '';

  /** @type {(id: number, type: string) => void} */
  const init = (id, type) => {
    if (type === 'PROMISE' && !(flags & NOTES)) return;
    // Node's own next step, such as a readFile's read, belongs to the line that began the first.
    const site = stack.projectSite(init);
    const place = site ? stack.textOf(site) : current;
    if (place && type !== 'PROMISE') addon.schedulePlace(0, place);
    if (flags & NOTES) resources.set(id, { kind: KINDS.get(type) ?? 0, place });
  };

  /** @param {number} id */
  const before = (id) => {
    const resource = resources.get(id);
    if (!resource) return;
    current = resource.place;
    addon.schedulePlace(resource.kind, current);
  };

  // A `before` hook would add a frame to the stack traces that a replay prints.
  createHook(flags & NOTES ? { init, before } : { init }).enable();
}

module.exports = { start };
