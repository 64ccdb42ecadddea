'use strict';
// --why-exit: the program's awaits that had not resumed when the loop ran dry.
//
// V8 makes a promise for each `await` and each `then`, and names it when that reaction runs. From
// those this keeps a graph of who waits for whom. An await is left out if all who waited for its
// function have gone on without it, as they do when it loses a Promise.race. So is a sleep on a
// timer that the project has unreferenced, which says that it may be cut short.

const { promiseHooks } = require('node:v8');
const { makeNote } = require('../shared/note.js');
const { enableQuietHook } = require('../shared/quiet_hook.js');
const stack = require('../shared/stack.js');

/**
 * @typedef {object} Pending Stands for a promise, which may be collected long before the exit.
 * @property {boolean} settled
 * @property {Pending[]} waiters
 * @property {NodeJS.Timeout} [timer] Which is to settle it.
 * @property {Await} [await] If it is the promise of an await.
 *
 * @typedef {object} Await
 * @property {stack.Place} place
 * @property {string} within Its async function, as `keyOf` names it.
 * @property {NodeJS.Timeout | undefined} timer On which it sleeps.
 * @property {Pending | undefined} result What that function has returned.
 */

const MOST_LINES = 50;
const COMBINATORS = new Set(['all', 'allSettled', 'any', 'race']);

/** @type {ReturnType<typeof makeNote<Pending>>} */
const pendings = makeNote();
/** @type {Set<Await>} */
const waiting = new Set();
/** @type {Map<string, Pending>} The promise that each function has last made by itself. */
const latest = new Map();
/** @type {Pending | undefined} What was last replaced there. */
let displaced;
/** @type {Pending | undefined} The last that has no parent. */
let newest;
/** @type {Map<string, NodeJS.Timeout>} The interval over which each function has last iterated. */
const intervals = new Map();
/** @type {Pending | undefined} The promise whose reaction is running. */
let reaction;

/** @param {stack.Frame} frame */
const keyOf = (frame) =>
  frame.getFileName() ? `${frame.getFileName()}:${frame.getEnclosingLineNumber()}:${frame.getEnclosingColumnNumber()}` : (frame.getFunctionName() ?? '');

/** @type {(awaited: Pending | undefined, waiter: Pending | undefined) => void} */
function link(awaited, waiter) {
  if (awaited && waiter && !awaited.settled) awaited.waiters.push(waiter);
}

/**
 * @param {Pending} made
 * @param {Pending | undefined} awaited
 * @param {stack.Frame[]} frames
 */
function noteAwait(made, awaited, [frame, caller]) {
  const within = keyOf(frame);
  const isResumed = reaction?.await?.within === within && (!caller || caller.isAsync() || caller.getFileName()?.startsWith('node:') !== false);
  const own = isResumed ? reaction?.await?.result : latest.get(within);
  const result = own?.settled ? undefined : own;
  made.await = { place: /** @type {stack.Place} */ (stack.placeOf(frame)), within, result, timer: awaited?.timer ?? intervals.get(within) };
  // `await 1` first wraps its value in a promise whose parent is the function's own.
  if (awaited !== result) link(awaited, result ?? made);
  if (stack.isInProject(frame)) waiting.add(made.await);
}

/**
 * The promise that a call such as Promise.all will return. It also makes one for each element that is none.
 * @param {string} combinator
 * @param {Pending | undefined} element
 */
function combinedBy(combinator, element) {
  if (displaced && latest.get(combinator) === element) latest.set(combinator, displaced);
  return latest.get(combinator);
}

/** @type {(promise: object, parent?: object) => void} */
function init(promise, parent) {
  /** @type {Pending} */
  const made = { settled: false, waiters: [], timer: undefined, await: undefined };
  pendings.set(promise, made);
  const frames = stack.capture(2, init);
  const [top, caller] = frames;
  const awaited = parent && pendings.get(parent);
  if (!parent) {
    newest = made;
    if (!top) return;
    displaced = latest.get(keyOf(top));
    latest.set(keyOf(top), made);
  } else if (!top || (!top.getFileName() && (!caller || caller.isAsync()))) {
    link(awaited, reaction ?? made); // A promise is resolved with another.
  } else if (top.getFileName()) {
    noteAwait(made, awaited, frames);
  } else {
    link(awaited, COMBINATORS.has(keyOf(caller)) ? combinedBy(keyOf(caller), awaited) : made);
  }
}

/** @type {(id: number, type: string, trigger: number, timer: any) => void} */
function initTimer(id, type, trigger, timer) {
  if (type !== 'Timeout') return;
  const frames = stack.capture(12, initTimer);
  const maker = frames.findIndex(stack.isProgram);
  if (maker < 0 || !stack.isInProject(frames[maker])) return;
  const isPromised = frames.slice(0, maker).some((frame) => frame.getFileName() === 'node:timers/promises');
  const isInExecutor = frames[maker + 1]?.getFunctionName() === 'Promise';
  if (isPromised && timer._repeat) intervals.set(keyOf(frames[maker]), timer);
  else if (newest && (isPromised || isInExecutor)) newest.timer = timer;
}

/** @param {Await} it */
const sleepsInBackground = ({ timer }) => timer && !timer.hasRef() && !Reflect.get(timer, '_destroyed');

/** @param {object} promise */
function before(promise) {
  reaction = pendings.get(promise);
  if (reaction?.await) waiting.delete(reaction.await);
}

/** @param {object} promise */
function settled(promise) {
  const pending = pendings.get(promise);
  if (!pending) return;
  pending.settled = true;
  pending.waiters = [];
  if (pending.await) waiting.delete(pending.await);
}

/**
 * Whether each chain of waiters leads to a promise that has settled without it.
 * @param {Await} it
 */
function isAbandoned({ result }) {
  const reached = new Set(result ? [result] : []);
  let hasWinner = false;
  for (const each of reached) {
    if (each.settled) hasWinner = true;
    else if (!each.waiters.length) return false;
    for (const waiter of each.waiters) reached.add(waiter);
  }
  return hasWinner;
}

/** @param {import('./index.js').Addon} addon */
function report(addon) {
  /** @type {Map<string, {at: string, function?: string, count: number}>} */
  const byPlace = new Map();
  let total = 0;
  for (const each of waiting) {
    if (isAbandoned(each) || sleepsInBackground(each)) continue;
    const at = stack.textOf(each.place);
    const line = byPlace.get(at) ?? { at, function: each.place.name || undefined, count: 0 };
    byPlace.set(at, line);
    line.count++;
    total++;
  }
  if (!total) return;
  const awaits = [...byPlace.values()].slice(0, MOST_LINES);
  const leftOut = awaits.reduce((left, { count }) => left - count, total);
  const lines = awaits.map((it) => `  ${it.count > 1 ? `${it.count} awaits` : 'await'}${it.function ? ` in ${it.function}` : ''}, at ${it.at}`);
  if (leftOut) lines.push(`  and ${leftOut} more in other places`);
  const heading = `exits because its loop has run dry, but ${total > 1 ? 'these awaits' : 'this await'} never resumed:`;
  addon.report('why-exit', [heading, ...lines].join('\n'), JSON.stringify({ awaits, leftOut }).slice(1, -1));
}

/** @param {import('./index.js').Addon} addon */
function start(addon) {
  enableQuietHook({ init: initTimer });
  promiseHooks.createHook({ init, before, settled, after: () => void (reaction = undefined) });
  process.on('exit', function onExit() {
    // Under process.exit, or after an uncaught error, the program has said why it ends.
    const isSudden = stack.capture(Infinity).some((frame) => /^node:internal\/(process\/(per_thread|execution)|main\/worker_thread)$/.test(frame.getFileName() ?? ''));
    if (!isSudden) report(addon);
  });
}

module.exports = { start };
