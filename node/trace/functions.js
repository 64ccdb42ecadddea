'use strict';
// Follows the functions that Node calls from within callbacks of its own: listeners, and the last
// argument of calls such as fs.readFile.

const EventEmitter = require('node:events');
const { Follower, intercept } = require('./follow.js');
const { Listener } = require('./listener.js');
const { makeNote } = require('../shared/note.js');
const { codeOf, nameOf, ownCodeOf, standIn } = require('./owner.js');
const recorder = require('./recorder.js');
const sites = require('./sites.js');
const waiting = require('./waiting.js');

const { Queue } = recorder;

// Node emits these in no callback, and perhaps straight after the main code.
const AFTER_MAIN = new Set(['unhandledRejection', 'rejectionHandled', 'beforeExit']);

class ListenerFollower extends Follower {
  /**
   * @param {string} event
   * @param {Listener} listener
   */
  constructor(event, listener) {
    super();
    this.event = event;
    this.listener = listener;
  }

  entered() {
    this.listener.called = true;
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
 * @param {any} emitter
 * @param {boolean} repeats
 */
function followListener(args, above, emitter, repeats) {
  const [type, fn] = args;
  const code = ownCodeOf(fn, above);
  if (!code || 'listener' in fn || Object(emitter) !== emitter) return undefined;
  const event = typeof type === 'symbol' || typeof type === 'string' ? String(type) : '';
  const follower = new ListenerFollower(event, new Listener(emitter, type, fn));
  // A package's listener on a shared connection serves other lines than the one that opened it.
  const place = repeats ? sites.innermost(above) : sites.site(above);
  follower.id = recorder.schedule({ kind: 'event', queue: Queue.NONE, name: nameOf(fn), event, place, repeats });
  waiting.watch(follower.listener, follower.id);
  return (args[1] = new Proxy(fn, follower));
}

/** @type {Parameters<typeof intercept>[2]} */
function prepareOnce(args, above, emitter) {
  const fn = args[1];
  const proxy = followListener(args, above, emitter, false);
  if (proxy) followed.set(proxy, fn);
}

/** @type {Parameters<typeof intercept>[2]} */
function prepareOn(args, above, emitter) {
  // The wrapper that `once` has made must stand for the program's function, not for our proxy.
  const inner = args[1]?.listener;
  if (typeof inner !== 'function') followListener(args, above, emitter, true);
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
 * @param {number} [queue] Where the callback waits.
 */
function followCallbacks(module, kind, keys, queue = Queue.POLL) {
  for (const key of keys) {
    intercept(module, key, (args, above) => {
      const fn = args.at(-1);
      if (typeof fn !== 'function') return;
      const code = codeOf(fn, above);
      const place = code.own ? sites.site(above) : undefined;
      if (kind === 'file') recorder.state.fileCall = code.isOfFileStream ? null : place;
      if (!code.own) return;
      const follower = new Follower();
      follower.id = recorder.schedule({ kind, queue, name: nameOf(fn), place });
      args[args.length - 1] = standIn(fn, follower);
    });
  }
}

/** Stands for one function in any number of a stream's writes, which end in their order. */
class WriteFollower extends Follower {
  /** @type {number[]} */
  ids = [];

  /** @param {Function} fn */
  constructor(fn) {
    super();
    this.fn = fn;
    this.proxy = standIn(fn, this);
  }

  get apply() {
    const id = this.ids.shift() ?? 0;
    if (!recorder.state.own) this.id = id;
    else if (id) recorder.cancel(id);
    return super.apply;
  }
}

/** @type {ReturnType<typeof makeNote<WriteFollower>>} */
const lastWrite = makeNote();

/**
 * A stream ends the writes that share a callback in one tick, so they must share its proxy too.
 * @type {Parameters<typeof intercept>[2]}
 */
function prepareWrite(args, above, stream) {
  const index = args.findLastIndex((arg) => arg !== undefined);
  const fn = args[index];
  const code = ownCodeOf(fn, above);
  if (!code || Object(stream) !== stream) return;
  let follower = lastWrite.get(stream);
  if (!follower || follower.fn !== fn) lastWrite.set(stream, (follower = new WriteFollower(fn)));
  const place = sites.site(above);
  follower.ids.push(recorder.schedule({ kind: 'write', queue: Queue.NONE, name: nameOf(fn), place }));
  args[index] = follower.proxy;
}

function followStreams() {
  const stream = require('node:stream');
  for (const key of /** @type {const} */ (['write', 'end'])) {
    intercept(stream.Writable.prototype, key, prepareWrite);
    Reflect.set(stream.Duplex.prototype, key, stream.Writable.prototype[key]);
    intercept(require('node:http').OutgoingMessage.prototype, key, prepareWrite);
  }
  followCallbacks(stream, 'stream', ['pipeline', 'finished'], Queue.NONE);
  followCallbacks(require('node:dgram').Socket.prototype, 'udp', ['bind', 'send'], Queue.NONE);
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
  followStreams();
  followCallbacks(fs, 'file', twinned(fs));
  followCallbacks(dns, 'lookup', ['lookup', 'lookupService']);
  followCallbacks(zlib, 'work', twinned(zlib));
  followCallbacks(crypto, 'work', [...twinned(crypto), 'randomBytes']);
  followCallbacks(children, 'process', ['exec', 'execFile']);
}

module.exports = { start };
