'use strict';
// --leaks: notes each timer and handle that is made while a file's tests run, and finds those that
// still keep the process alive after its last hook.

const { AsyncResource, executionAsyncResource } = require('node:async_hooks');
const { setTimeout } = require('node:timers');
const { enableQuietHook } = require('../shared/quiet_hook.js');
const stack = require('../shared/stack.js');
const { KINDS, describe } = require('./leak_kinds.js');

/**
 * @typedef {import('./session.js').Test} Test
 *
 * @typedef {object} Suspect
 * @property {import('./leak_kinds.js').Kind} kind
 * @property {any} resource
 * @property {string} place
 * @property {Test[]} tests Those that led to it.
 */

// Few suites wait for a `close` or a `kill` to take effect. In milliseconds.
const GRACE = 500;
const GRACE_WHILE_CLOSING = 5000;
const LOOK_EVERY = 10;

const CALLS_BACK_ONCE = /^(Timeout|Immediate|FSREQ\w+|FILEHANDLECLOSEREQ|GET\w+REQWRAP|\w+CONNECTWRAP|\w+REQUEST)$/;
const WITHIN_CALLBACK = /^(PROMISE|TickObject|Microtask)$/;

const FRAMES = 60;
const RUNNER = /^node:internal\/test_runner\/|\/node_modules\/(@?vitest|vite(-node)?|tinypool|@jest|jest-(circus|runner|runtime|worker)|mocha|workerpool)\//;

/** @type {Map<object, Suspect>} */
const suspects = new Map();
let sweepAt = 0;

/** @type {Map<number, Suspect>} By async id. */
const servers = new Map();

/** @type {WeakMap<object, Test[]>} The tests that began each timer or operation which calls back once; none for the loop's others. */
const starters = new WeakMap();

/** @type {Test[] | undefined} Those of the loop's running callback. They may have ended long ago. */
let cause;

/** @type {WeakMap<object, string>} For the steps that Node takes by itself, as from a lookup to `listen`. */
const places = new WeakMap();

/** @type {() => Test[]} */
let runningTests;

/** @type {import('node:async_hooks').AsyncHook | undefined} */
let hook;

/** Gives undefined for what the runner makes for itself. */
function placeHere() {
  const files = stack.capture(FRAMES, init).map((frame) => frame.getFileName() ?? '');
  const maker = files.find((file) => RUNNER.test(file) || (file && !file.startsWith('node:')));
  if (!maker) return places.get(executionAsyncResource());
  const site = RUNNER.test(maker) || maker === __filename ? undefined : stack.projectSite(init);
  return site && stack.textOf(site);
}

function sweep() {
  // What is only unreferenced may be referenced again, as an idle connection of a pool is.
  for (const { kind, resource } of suspects.values()) if (kind.hasEnded(resource)) suspects.delete(resource);
  for (const [id, { resource }] of servers) if (!suspects.has(resource)) servers.delete(id);
  sweepAt = 2 * suspects.size + 256;
}

/** @type {(id: number, type: string, trigger: number, resource: any) => void} */
function init(id, type, trigger, resource) {
  const kind = KINDS.get(type);
  const isOnce = CALLS_BACK_ONCE.test(type) && !resource._repeat;
  if (!WITHIN_CALLBACK.test(type) && !(resource instanceof AsyncResource)) starters.set(resource, []);
  const answersLookup = type === 'TickObject' && resource.args?.[0] === null;
  if ((!kind && !isOnce && !answersLookup) || suspects.has(resource)) return;
  const place = placeHere();
  if (!place) {
    // A connection belongs to the server that has accepted it.
    const server = servers.get(trigger);
    if (kind && server) suspects.set(resource, { ...server, kind, resource });
    return;
  }
  places.set(resource, place);
  const tests = cause ?? [...runningTests()];
  if (isOnce) starters.set(resource, tests);
  if (!kind) return;
  if (suspects.size >= sweepAt) sweep();
  /** @type {Suspect} */
  const suspect = { kind, resource, place, tests };
  suspects.set(resource, suspect);
  if (type.endsWith('SERVERWRAP')) servers.set(id, suspect);
}

function before() {
  const tests = starters.get(executionAsyncResource());
  if (tests) cause = tests.length > 0 ? tests : undefined;
}

/** @param {() => Test[]} running */
function watch(running) {
  runningTests = running;
  hook ??= enableQuietHook({ init, before });
}

/** A test, a suite or a hook begins or ends. What follows is its doing, whatever called back. */
function forgetCause() {
  cause = undefined;
}

const findAlive = () => [...suspects.values()].filter(({ kind, resource }) => kind.keepsAlive(resource));

/**
 * A child has pipes, and a server connections, which need no line of their own.
 * @param {Suspect[]} alive
 */
function summarize(alive) {
  const groups = new Map();
  for (const suspect of alive) {
    const key = JSON.stringify([suspect.tests, suspect.place]);
    groups.set(key, [...(groups.get(key) ?? []), suspect]);
  }
  return [...groups.values()].map((/** @type {Suspect[]} */ group) => {
    const { kind, resource, place, tests } = group.reduce((one, other) => (other.kind.rank < one.kind.rank ? other : one));
    return { tests, place, what: describe(kind, resource, group.filter((each) => each.kind === kind).length) };
  });
}

/**
 * Gives the leaks, and ends them so that the runner can.
 * @param {() => boolean} hasGoneOn Whether another test has begun after all.
 */
async function collect(hasGoneOn) {
  let alive = findAlive();
  for (let waited = 0; alive.length > 0; waited += LOOK_EVERY) {
    if (waited >= (alive.some(({ kind, resource }) => kind.isClosing?.(resource)) ? GRACE_WHILE_CLOSING : GRACE)) break;
    await new Promise((resolve) => setTimeout(resolve, LOOK_EVERY));
    if (hasGoneOn()) return [];
    alive = findAlive();
  }
  const found = summarize(alive);
  for (const { kind, resource } of alive) {
    kind.release(resource);
    suspects.delete(resource);
  }
  return found;
}

module.exports = { collect, forgetCause, watch };
