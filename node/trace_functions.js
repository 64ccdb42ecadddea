'use strict';
// Follows the functions that Node calls from within callbacks of its own: listeners, and the last
// argument of calls such as fs.readFile.

const EventEmitter = require('node:events');
const { Follower, intercept } = require('./trace_follow.js');
const { makeNote } = require('./trace_note.js');
const { nameOf, ownCodeOf } = require('./trace_owner.js');
const recorder = require('./trace_recorder.js');

const { Queue } = recorder;

// Node emits these in no callback, and perhaps straight after the main code.
const AFTER_MAIN = new Set(['unhandledRejection', 'rejectionHandled', 'beforeExit']);

class ListenerFollower extends Follower {
  /** @param {string} event */
  constructor(event) {
    super();
    this.event = event;
  }

  entered() {
    if (!recorder.state.inCallback && AFTER_MAIN.has(this.event)) recorder.end();
    super.entered();
  }

  /**
   * An emitter takes a function with a `listener` to stand for that one, as it does for `once`.
   * @param {Function} target
   * @param {string | symbol} key
   */
  get(target, key) {
    return key === 'listener' ? target : Reflect.get(target, key);
  }
}

/** @type {ReturnType<typeof makeNote<Function>>} */
const followed = makeNote();

/**
 * @param {any[]} args Of `on` or `once`.
 * @param {Function} above
 * @param {boolean} repeats
 */
function followListener(args, above, repeats) {
  const [type, fn] = args;
  const code = ownCodeOf(fn, above);
  if (!code || 'listener' in fn) return undefined;
  const event = typeof type === 'symbol' || typeof type === 'string' ? String(type) : '';
  const follower = new ListenerFollower(event);
  const place = code.site(above);
  follower.id = recorder.schedule({ kind: 'event', queue: Queue.NONE, name: nameOf(fn), event, place, repeats });
  return (args[1] = new Proxy(fn, follower));
}

/** @type {Parameters<typeof intercept>[2]} */
function prepareOnce(args, above) {
  const fn = args[1];
  const proxy = followListener(args, above, false);
  if (proxy) followed.set(proxy, fn);
}

/** @type {Parameters<typeof intercept>[2]} */
function prepareOn(args, above) {
  // The wrapper that `once` has made must stand for the program's function, not for our proxy.
  const inner = args[1]?.listener;
  if (typeof inner !== 'function') followListener(args, above, true);
  else if (followed.get(inner)) args[1].listener = followed.get(inner);
}

function followListeners() {
  const { prototype } = EventEmitter;
  intercept(prototype, 'on', prepareOn);
  Reflect.set(prototype, 'addListener', prototype.on);
  intercept(prototype, 'prependListener', prepareOn);
  intercept(prototype, 'once', prepareOnce);
  intercept(prototype, 'prependOnceListener', prepareOnce);
}

/**
 * @param {Record<string, any>} module
 * @param {string} kind
 * @param {string[]} keys
 */
function followCallbacks(module, kind, keys) {
  for (const key of keys) {
    intercept(module, key, (args, above) => {
      const fn = args.at(-1);
      const code = ownCodeOf(fn, above);
      if (!code) return;
      const follower = new Follower();
      const place = code.site(above);
      follower.id = recorder.schedule({ kind, queue: Queue.POLL, name: nameOf(fn), place });
      args[args.length - 1] = new Proxy(fn, follower);
    });
  }
}

/**
 * The functions that have a synchronous twin, and so take a callback.
 * @param {Record<string, any>} module
 */
function twinned(module) {
  return Object.keys(module).filter((key) => `${key}Sync` in module && module[key]);
}

function start() {
  const [fs, dns, zlib] = [require('node:fs'), require('node:dns'), require('node:zlib')];
  const [crypto, children] = [require('node:crypto'), require('node:child_process')];
  followListeners();
  followCallbacks(fs, 'file', twinned(fs));
  followCallbacks(dns, 'lookup', ['lookup', 'lookupService']);
  followCallbacks(zlib, 'work', twinned(zlib));
  followCallbacks(crypto, 'work', [...twinned(crypto), 'randomBytes']);
  followCallbacks(children, 'process', ['exec', 'execFile']);
}

module.exports = { start };
