'use strict';
// Ticks, timers, immediates and I/O, from async_hooks.

const { AsyncResource, executionAsyncResource } = require('node:async_hooks');
const { isPromise } = require('node:util').types;
const { MessagePort } = require('node:worker_threads');
const { enableQuietHook } = require('./quiet_hook.js');
const { intercept } = require('./trace_follow.js');
const { makeNote } = require('./trace_note.js');
const { codeOf, nameOf } = require('./trace_owner.js');
const recorder = require('./trace_recorder.js');
const stack = require('./trace_stack.js');
const ticks = require('./trace_ticks.js');
const waiting = require('./trace_waiting.js');

const { Queue, state } = recorder;

/** @type {[RegExp, string][]} */
const KINDS = [
  [/CONNECT/, 'connect'],
  [/SERVERWRAP/, 'accept'],
  [/WRITEWRAP|UDPSEND/, 'write'],
  [/SHUTDOWN/, 'shutdown'],
  [/FSEVENT/, 'file-watch'],
  [/STATWATCHER/, 'file-poll'],
  [/^FS|^FILEHANDLE|^DIRHANDLE/, 'file'],
  [/^GET(ADDR|NAME)INFO|^QUERY|^DNS/, 'lookup'],
  [/^HTTP/, 'http'],
  [/^TTY/, 'terminal'],
  [/^MESSAGEPORT/, 'port'],
  [/ZLIB|REQUEST$/, 'work'],
];

/** @type {Map<string, string>} */
const kinds = new Map();

/** @param {string} type */
function kindOf(type) {
  let kind = kinds.get(type);
  if (!kind) {
    kind = KINDS.find(([types]) => types.test(type))?.[1] ?? type.replace(/WRAP$/, '').toLowerCase();
    kinds.set(type, kind);
  }
  return kind;
}

// What a reader expects to see waiting in poll. The rest is Node's means to those ends.
const SHOWN_HANDLES = /^(TCP|TCPSERVER|PIPESERVER|UDP|PROCESS|FSEVENT)WRAP$|^STATWATCHER$/;

/**
 * `direct`: Node calls it from one of its queues, and never from within another callback.
 * `cancellable`: it is watched for that until it runs.
 * @typedef {{id: number, own: boolean, direct: boolean, cancellable: boolean}} Tracked
 * @type {ReturnType<typeof makeNote<Tracked | null>>}
 */
const tracked = makeNote();

/** The asyncId of the callback that is running, or 0. */
let running = 0;
let runningTick = false;
/** @type {unknown} */
let microtaskFunction;

/**
 * @param {string} kind
 * @param {number} queue
 * @param {any} fn
 * @param {any} [timer]
 * @returns {Tracked}
 */
function scheduleDirect(kind, queue, fn, timer, code = typeof fn === 'function' ? codeOf(fn, init) : undefined) {
  const name = code?.own ? nameOf(fn) : code?.name;
  let place = code?.own ? code.site(init) : undefined;
  // timers/promises gives a timer nothing but a promise's `resolve`.
  if (timer && !name) place ??= stack.site(init);
  const delay = timer?._idleTimeout;
  const repeats = Boolean(timer?._repeat);
  const internal = !code?.own && !place;
  const id = recorder.schedule({ kind, queue, name, place, delay, repeats, internal });
  return { id, own: !internal, direct: true, cancellable: false };
}

/**
 * Gives the id, negated if the tick is Node's own.
 * @param {Function} fn
 */
function scheduleTick(fn) {
  const code = codeOf(fn, init);
  if (code.own) return scheduleDirect('tick', Queue.TICK, fn, undefined, code).id;
  return -recorder.scheduleInternalTick(code);
}

/**
 * @param {Tracked} it
 * @param {any} resource
 */
function watched(it, resource) {
  waiting.watch(resource, it.id);
  it.cancellable = !resource._repeat;
  return it;
}

/**
 * Only Node can make a timer that is unreferenced from the start, and it makes one for each request.
 * @param {any} timer
 * @returns {Tracked}
 */
function scheduleTimer(timer) {
  if (timer.hasRef())
    return watched(scheduleDirect('timer', Queue.TIMERS, timer._onTimeout, timer), timer);
  const id = recorder.schedule({ kind: 'timer', queue: Queue.NONE, internal: true });
  return { id, own: false, direct: true, cancellable: false };
}

/**
 * @param {string} type
 * @param {any} resource
 * @returns {Tracked}
 */
function scheduleNative(type, resource) {
  const kind = kindOf(type);
  const isHandle = kind !== 'http' && SHOWN_HANDLES.test(type);
  const place = isHandle || type === 'FSREQPROMISE' ? stack.site(init) : undefined;
  // A server is made a tick after `listen`, if that is given a host.
  const shown = place !== undefined || kind === 'accept';
  const queue = shown ? Queue.POLL : Queue.NONE;
  const id = recorder.schedule({ kind, queue, place, repeats: isHandle, internal: !shown });
  if (shown && isHandle) waiting.watch(resource, id);
  return { id, own: false, direct: false, cancellable: false };
}

/**
 * @param {string} type
 * @param {any} resource
 */
function schedule(type, resource) {
  switch (type) {
    case 'Microtask':
      return scheduleDirect('microtask', Queue.MICROTASK, microtaskFunction);
    case 'Timeout':
      return scheduleTimer(resource);
    case 'Immediate':
      return watched(scheduleDirect('immediate', Queue.CHECK, resource._onImmediate), resource);
    default:
      // A scope that JavaScript enters is part of whichever callback is running.
      return resource instanceof AsyncResource ? null : scheduleNative(type, resource);
  }
}

/** @type {(asyncId: number, type: string, trigger: number, resource: any) => void} */
function init(asyncId, type, trigger, resource) {
  if (type === 'TickObject') ticks.keep(asyncId, resource, scheduleTick(resource.callback));
  else if (type !== 'PROMISE') tracked.set(resource, schedule(type, resource));
  microtaskFunction = undefined;
}

/** @param {number} asyncId */
function before(asyncId) {
  const tick = ticks.take(asyncId);
  if (tick) {
    running = asyncId;
    runningTick = true;
    recorder.begin(Math.abs(tick), tick > 0);
    return;
  }
  const resource = executionAsyncResource();
  const it = tracked.get(resource);
  if (it === null || (state.inCallback && !it?.direct) || (!it && isPromise(resource))) return;
  running = asyncId;
  runningTick = false;
  if (it?.cancellable) waiting.forget(resource);
  if (it) recorder.begin(it.id, it.own);
  else recorder.beginUnscheduled(resource instanceof MessagePort ? 'port' : 'other', Queue.NONE);
}

/** @param {number} asyncId */
function after(asyncId) {
  ticks.ended(asyncId);
  if (asyncId !== running) return;
  running = 0;
  // The next tick follows at once, and its beginning will do for the end of one of Node's own.
  if (runningTick && !state.own && ticks.any()) return;
  waiting.endCallback();
}

function start() {
  intercept(globalThis, 'queueMicrotask', ([fn]) => void (microtaskFunction = fn));
  const hook = enableQuietHook({ init, before, after });
  return () => hook.disable();
}

module.exports = { start };
