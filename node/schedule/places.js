'use strict';
// Tells the scheduler which line of the project each operation belongs to.
//
// That is mostly the line that led to its start. A package such as pg or ioredis, however, opens a
// connection once and queues the commands of many lines on it. There the answer tells: the package
// settles the promise that it made for one line, and the events that led up to that get this line.

const { AsyncResource, executionAsyncResource } = require('node:async_hooks');
const fs = require('node:fs');
const { promiseHooks } = require('node:v8');
const origin = require('../shared/origin.js');
const { enableQuietHook } = require('../shared/quiet_hook.js');
const stack = require('../shared/stack.js');
const { wrap } = require('./realms.js');

// From rondo_world_flags and rondo_kind.
const NOTES = 2;
const TCP = 8;
const KINDS = new Map([
  ['Timeout', 3],
  ['Immediate', 4],
]);
// These run as part of another callback of the loop.
const WITHIN_CALLBACK = /^(TickObject|Microtask)$/;

/** @param {stack.Place | undefined} place */
const textOf = (place) => (place ? stack.describe(place) : '');

/**
 * A replay needs a place only to say where it diverged.
 * @param {import('./index.js').Addon} addon
 */
function followStarts(addon) {
  /** @type {(id: number, type: string) => void} */
  const init = (id, type) => {
    const place = type === 'PROMISE' ? undefined : stack.projectSite(init);
    if (place) addon.schedulePlace(0, textOf(place));
  };
  // A `before` hook would add a frame to the stack traces that a replay prints.
  enableQuietHook({ init });
}

/**
 * These calls make no async resource. But another process may run after one, and a write may be held.
 * @param {import('./index.js').Addon} addon
 */
function followDirectCalls(addon) {
  /** @type {(kind: number) => ProxyHandler<Function>} */
  const telling = (kind) => ({
    apply: function trap(call, self, given) {
      const place = stack.projectSite(trap);
      if (place?.inProject) addon.schedulePlace(place.package ? 0 : kind, textOf(place));
      return Reflect.apply(call, self, given);
    },
  });
  const handler = telling(0);
  wrap(require('node:net').Socket.prototype, 'write', telling(TCP));
  for (const name of Object.keys(fs)) if (name.endsWith('Sync')) wrap(fs, name, handler);
  wrap(process, 'kill', handler);
  wrap(require('node:child_process').ChildProcess.prototype, 'kill', handler);
}

/** @param {import('./index.js').Addon} addon */
function followEverything(addon) {
  /** @type {Map<number, string>} */
  const types = new Map();
  /** Whether the loop's running callback is a package's, and has given no answer yet. */
  let awaitsAnswer = false;
  /** @type {stack.Place | undefined} A pool may serve the next in line first, so the last one counts. */
  let answer;
  /** @type {Map<object, stack.Place>} The promises that packages have made for the project, until they settle. */
  const unanswered = new Map();
  /** @type {Map<string, string | undefined>} The places of packages' connections, with the package. */
  const connections = new Map();

  /** @type {(id: number, type: string, trigger: number, resource: object) => void} */
  const init = (id, type, trigger, resource) => {
    if (type === 'PROMISE') return;
    types.set(id, resource instanceof AsyncResource ? 'Microtask' : type);
    const place = origin.of(resource);
    if (place) addon.schedulePlace(0, textOf(place));
    if (place?.package && /^(TCP|PIPE)WRAP$/.test(type)) connections.set(textOf(place), place.package);
  };

  /** @param {number} id */
  const before = (id) => {
    const type = types.get(id);
    if (!type) return;
    const place = origin.of(executionAsyncResource());
    addon.schedulePlace(KINDS.get(type) ?? 0, textOf(place));
    if (!WITHIN_CALLBACK.test(type)) awaitsAnswer = Boolean(place?.package);
  };

  /** @param {object} promise */
  const made = (promise) => {
    const place = origin.of(promise);
    if (place?.inProject && place.package) unanswered.set(promise, place);
  };

  /** @param {object} promise */
  const settled = (promise) => {
    if (awaitsAnswer) answer = unanswered.get(promise) ?? answer;
    unanswered.delete(promise);
  };

  // An answer that never came belongs to the line that still waits for it, if there is only one.
  const onExit = () => {
    for (const [connection, name] of connections) {
      const [line, other] = new Set([...unanswered.values()].filter((place) => place.package === name).map(textOf));
      if (line && !other) addon.scheduleAnswer(line, connection);
    }
  };

  const after = () => {
    if (!answer) return;
    addon.scheduleAnswer(textOf(answer));
    answer = undefined;
    awaitsAnswer = false;
  };

  origin.start();
  followDirectCalls(addon);
  enableQuietHook({ init, before, after });
  promiseHooks.createHook({ init: made, settled, after });
  promiseHooks.onBefore((promise) => addon.schedulePlace(0, textOf(origin.of(promise))));
  process.on('exit', onExit);
}

/**
 * @param {import('./index.js').Addon} addon
 * @param {number} flags
 */
function start(addon, flags) {
  if (flags & NOTES) followEverything(addon);
  else followStarts(addon);
}

module.exports = { start };
