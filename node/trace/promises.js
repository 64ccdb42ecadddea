'use strict';
// Promise reactions and `await`, from V8's promise hooks. V8 makes a promise for each reaction, and
// names that one when the reaction runs.

const { promiseHooks } = require('node:v8');
const { Follower, intercept } = require('./follow.js');
const { makeNote } = require('../shared/note.js');
const { nameOf, ownCodeOf } = require('./owner.js');
const recorder = require('./recorder.js');
const sites = require('./sites.js');
const stack = require('../shared/stack.js');

const { Queue } = recorder;

/**
 * @typedef {object} Tracked
 * @property {number} id The schedule of the reaction that is to settle it, until that runs.
 * @property {boolean} own Whether that reaction is the program's whichever way it goes.
 * @property {boolean} resolved
 * @property {number[] | undefined} reactions The schedules that wait for it.
 */

/** @type {ReturnType<typeof makeNote<Tracked>>} */
const tracked = makeNote();

/**
 * The call of `then` that is under way, if it has a handler of the program's.
 * @type {{promise: unknown, name: string, place?: stack.Place, followers: Follower[]} | undefined}
 */
let call;
/** The handler's name, while `finally` calls `then` with closures of its own. */
let finallyName = '';

// `await 1` first wraps its value in a promise that has a parent, but is no reaction. The place of
// that one serves for the true reaction, which is made next.
/** @type {Tracked | undefined} */
let lastReaction;
/** @type {stack.Place | undefined} */
let lastPlace;
/** @type {Tracked | undefined} */
let lastWrapper;

/**
 * Such as "Promise.all", whose handlers have no names.
 * @param {Function} above
 */
function builtInCaller(above) {
  const [top] = stack.capture(1, above);
  const name = top && !top.getFileName() && top.getFunctionName();
  return name && name in Promise ? `Promise.${name}` : '';
}

/** @type {Parameters<typeof intercept>[2]} */
function prepareThen(args, above, promise) {
  call = undefined;
  for (let i = 0; i < 2; i++) {
    const handler = args[i];
    const code = ownCodeOf(handler, above);
    if (!code) continue;
    const name = nameOf(handler) || finallyName || (code.text ? '' : builtInCaller(above));
    call ??= { promise, name, place: sites.site(above), followers: [] };
    // V8 knows its own closures when it builds an asynchronous stack trace.
    if (!code.text) continue;
    const follower = new Follower();
    if (name !== call.name) follower.name = name || '(anonymous)';
    call.followers.push(follower);
    args[i] = new Proxy(handler, follower);
  }
  finallyName = '';
}

/**
 * @param {Tracked} reaction
 * @param {Promise<unknown>} parent
 * @param {number} queue
 */
function scheduleReaction(reaction, parent, queue) {
  if (call?.promise === parent) {
    const { name, place, followers } = call;
    call = undefined;
    reaction.id = recorder.schedule({ kind: 'promise', queue, name, place });
    reaction.own = followers.length === 0;
    for (const follower of followers) follower.id = reaction.id;
    return;
  }
  const place = lastWrapper && lastWrapper === tracked.get(parent) ? lastPlace : sites.awaitSite(init);
  lastPlace = place;
  lastReaction = reaction;
  lastWrapper = undefined;
  reaction.own = place !== undefined;
  const name = place?.name;
  const kind = place ? 'await' : 'promise';
  reaction.id = recorder.schedule({ kind, queue, name, place, internal: !place });
}

/**
 * @param {Promise<unknown>} promise
 * @param {Promise<unknown> | undefined} parent
 */
function init(promise, parent) {
  /** @type {Tracked} */
  const self = { id: 0, own: false, resolved: false, reactions: undefined };
  tracked.set(promise, self);
  if (!parent) return;
  const source = tracked.get(parent);
  const waits = source && !source.resolved;
  scheduleReaction(self, parent, waits ? Queue.PROMISE : Queue.MICROTASK);
  if (waits) (source.reactions ??= []).push(self.id);
}

/** @param {Promise<unknown>} promise */
function settled(promise) {
  const self = tracked.get(promise);
  if (!self) return;
  self.resolved = true;
  if (self.id && self === lastReaction) lastWrapper = self;
  if (self.id) recorder.withdraw(self.id);
  self.id = 0;
  self.reactions?.forEach(recorder.ready);
}

/** @param {Promise<unknown>} promise */
function before(promise) {
  const self = tracked.get(promise);
  if (self?.id) {
    recorder.begin(self.id, self.own);
    self.id = 0;
    return;
  }
  // It was resolved with another promise and now starts to follow that, so it settles once more.
  if (self) self.resolved = false;
  recorder.beginUnscheduled('promise', Queue.MICROTASK);
}

/** @param {() => void} end */
function start(end) {
  intercept(Promise.prototype, 'then', prepareThen);
  intercept(Promise.prototype, 'finally', ([handler]) => {
    finallyName = typeof handler === 'function' ? nameOf(handler) : '';
  });
  return promiseHooks.createHook({ init, settled, before, after: end });
}

module.exports = { start };
