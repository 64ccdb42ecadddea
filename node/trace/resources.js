'use strict';
// Ticks, timers, immediates and I/O, from async_hooks.

const { AsyncResource, executionAsyncResource } = require('node:async_hooks');
const { isPromise } = require('node:util').types;
const { MessagePort } = require('node:worker_threads');
const { enableQuietHook } = require('../shared/quiet_hook.js');
const { intercept } = require('./follow.js');
const { makeNote } = require('../shared/note.js');
const { codeOf, nameOf } = require('./owner.js');
const recorder = require('./recorder.js');
const sites = require('./sites.js');
const stack = require('../shared/stack.js');
const ticks = require('./ticks.js');
const waiting = require('./waiting.js');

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
 * `watch`: for its being cancelled, until it runs.
 * `needsPeer`: it is a socket whose address has not been asked for.
 * @typedef {{id: number, kind: string, own: boolean, direct: boolean, needsPeer: boolean, watch: waiting.Watch | undefined}} Tracked
 * @type {ReturnType<typeof makeNote<Tracked | null>>}
 */
const tracked = makeNote();

/** The asyncId of the callback that is running, or 0. */
let running = 0;
let runningKind = '';
/** @type {unknown} */
let microtaskFunction;

/** @param {unknown} fn */
const codeIfAny = (fn) => (typeof fn === 'function' ? codeOf(fn, init) : undefined);

/**
 * @param {number} asyncId
 * @param {string} kind
 * @param {number} queue
 * @param {any} fn
 * @param {any} [timer]
 * @returns {Tracked}
 */
function scheduleDirect(asyncId, kind, queue, fn, timer, code = codeIfAny(fn)) {
  const name = code?.own ? nameOf(fn) : code?.name;
  // timers/promises gives a timer nothing but a promise's `resolve`.
  const place = code?.own || (timer && !name) ? sites.site(init) : undefined;
  if (place) stack.tellSite(asyncId, place.project ?? place);
  const delay = timer?._idleTimeout;
  const repeats = Boolean(timer?._repeat);
  const internal = !code?.own && !place;
  const id = recorder.schedule({ kind, queue, name, place, delay, repeats, internal });
  return { id, kind, own: !internal, direct: true, needsPeer: false, watch: undefined };
}

/**
 * Gives the id, negated if the tick is Node's own.
 * @param {number} asyncId
 * @param {Function} fn
 */
function scheduleTick(asyncId, fn) {
  const code = codeOf(fn, init);
  if (code.own) return scheduleDirect(asyncId, 'tick', Queue.TICK, fn, undefined, code).id;
  return -recorder.scheduleInternalTick(code);
}

/**
 * @param {Tracked} it
 * @param {any} resource
 */
function watched(it, resource) {
  const watch = waiting.watch(resource, it.id);
  if (!resource._repeat) it.watch = watch;
  return it;
}

/** @type {Parameters<typeof intercept>[2]} */
function prepareRefresh(_args, above, timer) {
  // One that has ended comes to `init` again.
  const it = timer?._destroyed === false && tracked.get(timer);
  if (!it || !it.own) return;
  if (timer._repeat || timer !== executionAsyncResource()) return void recorder.restart(it.id);
  const [name, place, delay] = [nameOf(timer._onTimeout), sites.site(above), timer._idleTimeout];
  it.id = recorder.schedule({ kind: 'timer', queue: Queue.TIMERS, name, place, delay });
  watched(it, timer);
}

let followsRefresh = false;

/**
 * Only Node can make a timer that is unreferenced from the start, and it makes one for each request.
 * @param {number} asyncId
 * @param {any} timer
 * @returns {Tracked}
 */
function scheduleTimer(asyncId, timer) {
  if (timer.hasRef()) {
    // Only a timer leads to its class.
    if (!followsRefresh) intercept(Object.getPrototypeOf(timer), 'refresh', prepareRefresh);
    followsRefresh = true;
    return watched(scheduleDirect(asyncId, 'timer', Queue.TIMERS, timer._onTimeout, timer), timer);
  }
  const id = recorder.schedule({ kind: 'timer', queue: Queue.NONE, internal: true });
  return { id, kind: 'timer', own: false, direct: true, needsPeer: false, watch: undefined };
}

/**
 * The request is the program's if it has just asked for one. One that Node makes by itself has no
 * site: in a file stream, or in the callback of another, as readFile does three times.
 * @param {number} asyncId
 */
function tellSiteOfFileRequest(asyncId) {
  const { fileCall, own } = state;
  if (fileCall) stack.tellSite(asyncId, fileCall);
  else if (!own && (fileCall === null || runningKind === 'file')) stack.tellSite(asyncId, undefined);
  state.fileCall = undefined;
}

/**
 * @param {number} asyncId
 * @param {string} type
 * @param {any} resource
 * @returns {Tracked}
 */
function scheduleNative(asyncId, type, resource) {
  const kind = kindOf(type);
  const isHandle = kind !== 'http' && SHOWN_HANDLES.test(type);
  const hasSite = isHandle || type === 'FSREQPROMISE';
  const place = hasSite ? sites.site(init) : undefined;
  if (hasSite) stack.tellSite(asyncId, place?.project ?? place);
  else if (type === 'FSREQCALLBACK') tellSiteOfFileRequest(asyncId);
  // A server is made a tick after `listen`, if that is given a host.
  const shown = place !== undefined || kind === 'accept';
  const queue = shown ? Queue.POLL : Queue.NONE;
  const id = recorder.schedule({ kind, queue, place, repeats: isHandle, internal: !shown });
  if (shown && isHandle) waiting.watch(resource, id);
  return { id, kind, own: false, direct: false, needsPeer: kind === 'tcp' || kind === 'tls', watch: undefined };
}

/**
 * @param {number} asyncId
 * @param {string} type
 * @param {any} resource
 */
function schedule(asyncId, type, resource) {
  switch (type) {
    case 'Microtask':
      return scheduleDirect(asyncId, 'microtask', Queue.MICROTASK, microtaskFunction);
    case 'Timeout':
      return scheduleTimer(asyncId, resource);
    case 'Immediate':
      return watched(scheduleDirect(asyncId, 'immediate', Queue.CHECK, resource._onImmediate), resource);
    default:
      // A scope that JavaScript enters is part of whichever callback is running.
      return resource instanceof AsyncResource ? null : scheduleNative(asyncId, type, resource);
  }
}

/** @type {(asyncId: number, type: string, trigger: number, resource: any) => void} */
function init(asyncId, type, trigger, resource) {
  if (type === 'TickObject') ticks.keep(asyncId, resource, scheduleTick(asyncId, resource.callback));
  else if (type !== 'PROMISE') tracked.set(resource, schedule(asyncId, type, resource));
  microtaskFunction = undefined;
}

/**
 * @param {Tracked} it
 * @param {any} resource A socket's handle, or what an HTTP agent makes to reuse one.
 */
function recordPeer(it, resource) {
  const peer = { address: '', family: '', port: 0 };
  it.needsPeer = false;
  if ((resource.handle ?? resource).getpeername?.(peer) !== 0) return;
  recorder.peer(it.id, `${peer.family === 'IPv6' ? `[${peer.address}]` : peer.address}:${peer.port}`);
}

/** @param {number} asyncId */
function before(asyncId) {
  const tick = ticks.take(asyncId);
  if (tick) {
    running = asyncId;
    runningKind = 'tick';
    recorder.begin(Math.abs(tick), tick > 0);
    return;
  }
  const resource = executionAsyncResource();
  const it = tracked.get(resource);
  if (it === null || (state.inCallback && !it?.direct) || (!it && isPromise(resource))) return;
  running = asyncId;
  runningKind = it?.kind ?? '';
  if (it?.watch) waiting.forget(it.watch);
  if (it?.needsPeer) recordPeer(it, resource);
  if (it) recorder.begin(it.id, it.own);
  else recorder.beginUnscheduled(resource instanceof MessagePort ? 'port' : 'other', Queue.NONE);
}

/** @param {number} asyncId */
function after(asyncId) {
  ticks.ended(asyncId);
  if (asyncId !== running) return;
  const wasTick = runningKind === 'tick';
  running = 0;
  runningKind = '';
  // The next tick follows at once, and its beginning will do for the end of one of Node's own.
  if (wasTick && !state.own && ticks.any()) return;
  waiting.endCallback();
}

function start() {
  intercept(globalThis, 'queueMicrotask', ([fn]) => void (microtaskFunction = fn));
  const hook = enableQuietHook({ init, before, after });
  return () => hook.disable();
}

module.exports = { start };
