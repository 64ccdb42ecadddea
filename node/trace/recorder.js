'use strict';
// Adds records to the loop's recording, and knows which callback is running. The numbers are those
// of rondo/trace.h.

const { existsSync } = require('node:fs');
const { isAbsolute } = require('node:path');
const { sourceText } = require('../shared/source_maps.js');
const stack = require('../shared/stack.js');

/**
 * @typedef {object} Addon
 * @property {() => ArrayBuffer} traceDraft
 * @property {() => void} traceAdd
 * @property {(bytes: Buffer) => void} traceAddBytes
 * @property {() => void} traceStackKey
 *
 * @typedef {stack.Place & {project?: stack.Place, id?: number}} Site A place in a package has the
 *   project's line that called it, if that was on the stack. `id` is that of its text.
 *
 * @typedef {object} Schedule
 * @property {string} kind
 * @property {number} queue
 * @property {string} [name]
 * @property {string} [event]
 * @property {Site} [place] Where it was scheduled.
 * @property {number} [delay] In milliseconds.
 * @property {boolean} [repeats]
 * @property {boolean} [internal]
 */

const [TEXT, SCHEDULE, READY, CANCEL, WITHDRAW, BEGIN, ENTER, END, OUTPUT, SOURCE] = Array(10).keys();
const [RESTART, PEER, REQUEST, RESPONSE, ERROR, UNSEEN, THREAD, WORKER, WORKER_EXIT] = [...Array(23).keys()].slice(14);
const INTERNAL = 1 << 16;
const REPEATS = 2 << 16;
const Queue = { NONE: 0, TIMERS: 1, POLL: 5, CHECK: 6, TICK: 16, MICROTASK: 17, PROMISE: 18 };

const MAX_KNOWN_TEXTS = 50_000;
const MAX_TEXT_LENGTH = 1024;

/** @type {Addon} */
let addon;
/** The addon's `draft`. */
let words = new Int32Array();
/** @type {Map<string, number>} */
const texts = new Map();
let onFull = () => {};

const state = {
  /** Whether there is any point in describing things. */
  recording: false,
  /** Whether a callback has begun and not ended. Node runs the main code, and some events, in none. */
  inCallback: false,
  /** Whether that callback is known to run the program's own code. */
  own: false,
  /**
   * Where the program has just called a function of `fs`, until that makes its request. Null if one
   * of Node's file streams has.
   * @type {stack.Place | null | undefined}
   */
  fileCall: undefined,
};

/**
 * Gives the id of a new text or schedule, else 0.
 * @param {number} head
 * @param {Buffer} [bytes]
 */
function add(head, id = 0, kind = 0, name = 0, event = 0, place = 0, value = 0, bytes = undefined) {
  words[0] = head;
  words[1] = id;
  words[4] = kind;
  words[5] = name;
  words[6] = event;
  words[7] = place;
  words[8] = value;
  words[9] = value / 2 ** 32;
  if (bytes) addon.traceAddBytes(bytes);
  else addon.traceAdd();
  const result = words[10];
  if (result >= 0) return result;
  if (state.recording) onFull();
  state.recording = false;
  return 0;
}

/** @type {(head: number, id: number, name: number, place: number, bytes: Buffer) => number} */
const addBytes = (head, id, name, place, bytes) => add(head, id, 0, name, 0, place, 0, bytes);

/** @param {string | undefined} text */
function textId(text) {
  if (!text) return 0;
  let id = texts.get(text);
  if (id === undefined) {
    id = addBytes(TEXT, 0, 0, 0, Buffer.from(text.slice(0, MAX_TEXT_LENGTH)));
    if (texts.size === MAX_KNOWN_TEXTS) texts.clear();
    texts.set(text, id);
  }
  return id;
}

/** @type {Set<string>} */
const seenFiles = new Set();

/**
 * A built service often ships without its sources, but with their text in its maps.
 * @param {string} place FILE:LINE
 */
function withSource(place) {
  const file = place.slice(0, place.lastIndexOf(':'));
  const text = seenFiles.has(file) ? undefined : sourceText(file);
  seenFiles.add(file);
  if (text && !(isAbsolute(file) && existsSync(file))) addBytes(SOURCE, 0, textId(file), 0, Buffer.from(text));
  return place;
}

/** @param {Site | undefined} site */
function placeId(site) {
  if (!site) return 0;
  if (site.id) return site.id;
  const places = site.project ? [site, site.project] : [site];
  return (site.id = textId(places.map((place) => withSource(stack.textOf(place))).join('\0')));
}

/**
 * Gives whether the loop is being recorded.
 * @param {Addon} native
 */
function open(native) {
  addon = native;
  words = new Int32Array(addon.traceDraft());
  state.recording = true;
  add(END);
  return state.recording;
}

/** @param {() => void} stop */
function whenFull(stop) {
  onFull = stop;
}

function beginMain() {
  const script = /** @type {{_eval?: string}} */ (process)._eval;
  if (script) addBytes(SOURCE, 0, textId('[eval]'), 0, Buffer.from(script));
  add(BEGIN, 0, textId('main'), textId('main'));
}

/**
 * The program's code is on the stack, in a callback that was thought to be Node's alone.
 * @param {Site | undefined} place
 */
function notePlace(place) {
  if (!place || state.own || !state.inCallback) return;
  const entry = stack.entry();
  if (!entry) return;
  state.own = true;
  add(ENTER, 0, textId(entry.kind), textId(entry.name));
}

/**
 * Gives its id.
 * @param {Schedule} it
 */
function schedule(it) {
  notePlace(it.place);
  const head = SCHEDULE | (it.queue << 8) | (it.internal ? INTERNAL : 0) | (it.repeats ? REPEATS : 0);
  const delay = (it.delay ?? 0) * 1e6;
  const kind = textId(it.kind);
  const name = textId(it.name);
  const event = textId(it.event);
  return add(head, 0, kind, name, event, placeId(it.place), delay);
}

let tickKind = 0;

/**
 * The same for one of Node's own ticks, of which a request has a dozen.
 * @param {{name: string, nameId: number}} code Keeps the id of its name.
 */
function scheduleInternalTick(code) {
  tickKind ||= textId('tick');
  code.nameId ||= textId(code.name);
  return add(SCHEDULE | (Queue.TICK << 8) | INTERNAL, 0, tickKind, code.nameId);
}

/**
 * @param {number} id Of its schedule.
 * @param {boolean} own
 */
function begin(id, own) {
  state.inCallback = true;
  state.own = own;
  add(own ? BEGIN : BEGIN | INTERNAL, id);
}

/**
 * Begins an internal callback whose scheduling went unseen.
 * @param {string} kind
 * @param {number} queue
 */
function beginUnscheduled(kind, queue) {
  state.inCallback = true;
  state.own = false;
  add(BEGIN | (queue << 8) | INTERNAL, 0, textId(kind));
}

/**
 * The program's function is about to be called.
 * @param {number} id Of its schedule.
 * @param {string} [name] If it is not the schedule's.
 */
function enter(id, name) {
  state.own = state.inCallback;
  add(ENTER, id, 0, textId(name));
}

function end() {
  state.inCallback = state.own = false;
  state.fileCall = undefined;
  add(END);
}

/**
 * @param {number} fd
 * @param {Buffer} bytes
 * @param {Site | undefined} place
 */
function output(fd, bytes, place) {
  notePlace(place);
  addBytes(OUTPUT, fd, 0, placeId(place), bytes);
}

const key = { low: 0, high: 0 };

/**
 * See stack_key.h. The result is reused.
 * @param {number} depth
 */
function stackKey(depth) {
  words[10] = depth;
  addon.traceStackKey();
  key.low = words[8];
  key.high = words[9];
  return key;
}

let requests = 0;

/**
 * Gives its id.
 * @param {string} method
 * @param {string} path
 */
function request(method, path) {
  add(REQUEST, ++requests, textId(method), textId(path));
  return requests;
}

/**
 * @param {string} name Of the event that Node emits for it.
 * @param {string} text
 * @param {string | undefined} place
 * @param {boolean} handled
 */
function error(name, text, place, handled) {
  addBytes(ERROR, Number(handled), textId(name), textId(place && withSource(place)), Buffer.from(text));
}

module.exports = {
  Queue,
  begin,
  beginMain,
  beginUnscheduled,
  /** @param {number} id */
  cancel: (id) => add(CANCEL, id),
  end,
  enter,
  error,
  open,
  output,
  /** @type {(id: number, address: string) => number} */
  peer: (id, address) => add(PEER, id, 0, textId(address)),
  /** @param {number} id */
  ready: (id) => add(READY, id),
  request,
  /** @type {(id: number, status: number) => number} */
  response: (id, status) => add(RESPONSE, id, 0, 0, 0, 0, status),
  /** @param {number} id */
  restart: (id) => add(RESTART, id),
  schedule,
  scheduleInternalTick,
  stackKey,
  state,
  /** @param {number} threadId */
  thread: (threadId) => add(THREAD, threadId),
  /** @param {string} command */
  unseenOutput: (command) => add(UNSEEN, 0, 0, textId(command)),
  whenFull,
  /** @param {number} id */
  withdraw: (id) => add(WITHDRAW, id),
  /** @type {(threadId: number, file: string, name: string) => number} */
  worker: (threadId, file, name) =>
    addBytes(WORKER, threadId, 0, 0, Buffer.from(`${file.slice(0, MAX_TEXT_LENGTH)}\0${name}`)),
  /** @type {(threadId: number, code: number) => number} */
  workerExit: (threadId, code) => add(WORKER_EXIT, threadId, 0, 0, 0, 0, code),
};
