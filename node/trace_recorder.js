'use strict';
// Adds records to the loop's recording, and knows which callback is running. The numbers are those
// of rondo/trace.h.

const stack = require('./trace_stack.js');

/**
 * @typedef {object} Addon
 * @property {(head: number, id: number) => number} traceMark
 * @property {(...fields: number[]) => number} traceDescribe
 * @property {(head: number, id: number, name: number, place: number, bytes: Buffer) => number} traceBytes
 *
 * @typedef {object} Schedule
 * @property {string} kind
 * @property {number} queue
 * @property {string} [name]
 * @property {string} [event]
 * @property {stack.Place} [place] Where it was scheduled.
 * @property {number} [delay] In milliseconds.
 * @property {boolean} [repeats]
 * @property {boolean} [internal]
 */

const [TEXT, SCHEDULE, READY, CANCEL, WITHDRAW, BEGIN, ENTER, END, OUTPUT, SOURCE] = Array(10).keys();
const INTERNAL = 1 << 16;
const REPEATS = 2 << 16;
const Queue = { NONE: 0, TIMERS: 1, POLL: 5, CHECK: 6, TICK: 16, MICROTASK: 17, PROMISE: 18 };

const MAX_KNOWN_TEXTS = 50_000;
const MAX_TEXT_LENGTH = 1024;

/** @type {Addon} */
let addon;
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
};

/** @param {number} result */
function checked(result) {
  if (result >= 0) return result;
  if (state.recording) onFull();
  state.recording = false;
  return 0;
}

/** @param {string | undefined} text */
function textId(text) {
  if (!text) return 0;
  let id = texts.get(text);
  if (id === undefined) {
    id = checked(addon.traceBytes(TEXT, 0, 0, 0, Buffer.from(text.slice(0, MAX_TEXT_LENGTH))));
    if (texts.size === MAX_KNOWN_TEXTS) texts.clear();
    texts.set(text, id);
  }
  return id;
}

/** @type {Map<string, number[]>} */
const placesByFile = new Map();

/** @param {stack.Place | undefined} place */
function placeId(place) {
  if (!place) return 0;
  const { file, line } = place;
  let places = placesByFile.get(file);
  if (!places) placesByFile.set(file, (places = []));
  return (places[line] ??= textId(`${stack.pathOf(file)}:${line}`));
}

/**
 * Gives whether the loop is being recorded.
 * @param {Addon} native
 */
function open(native) {
  addon = native;
  state.recording = addon.traceMark(END, 0) === 0;
  return state.recording;
}

/** @param {() => void} stop */
function whenFull(stop) {
  onFull = stop;
}

function beginMain() {
  const script = /** @type {{_eval?: string}} */ (process)._eval;
  if (script) addon.traceBytes(SOURCE, 0, textId('[eval]'), 0, Buffer.from(script));
  addon.traceDescribe(BEGIN, 0, textId('main'), textId('main'), 0, 0, 0);
}

/**
 * The program's code is on the stack, in a callback that was thought to be Node's alone.
 * @param {stack.Place | undefined} place
 */
function notePlace(place) {
  if (!place || state.own || !state.inCallback) return;
  const entry = stack.entry();
  if (!entry) return;
  state.own = true;
  addon.traceDescribe(ENTER, 0, textId(entry.kind), textId(entry.name), 0, 0, 0);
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
  return checked(addon.traceDescribe(head, 0, kind, name, event, placeId(it.place), delay));
}

/**
 * @param {number} id Of its schedule.
 * @param {boolean} own
 */
function begin(id, own) {
  state.inCallback = true;
  state.own = own;
  checked(addon.traceMark(own ? BEGIN : BEGIN | INTERNAL, id));
}

/**
 * Begins an internal callback whose scheduling went unseen.
 * @param {string} kind
 * @param {number} queue
 */
function beginUnscheduled(kind, queue) {
  state.inCallback = true;
  state.own = false;
  checked(addon.traceDescribe(BEGIN | (queue << 8) | INTERNAL, 0, textId(kind), 0, 0, 0, 0));
}

/**
 * The program's function is about to be called.
 * @param {number} id Of its schedule.
 * @param {string} [name] If it is not the schedule's.
 */
function enter(id, name) {
  state.own = state.inCallback;
  if (name) addon.traceDescribe(ENTER, id, 0, textId(name), 0, 0, 0);
  else addon.traceMark(ENTER, id);
}

function end() {
  state.inCallback = state.own = false;
  addon.traceMark(END, 0);
}

/**
 * @param {number} fd
 * @param {Buffer} bytes
 * @param {stack.Place | undefined} place
 */
function output(fd, bytes, place) {
  notePlace(place);
  checked(addon.traceBytes(OUTPUT, fd, 0, placeId(place), bytes));
}

module.exports = {
  Queue,
  begin,
  beginMain,
  beginUnscheduled,
  /** @param {number} id */
  cancel: (id) => addon.traceMark(CANCEL, id),
  end,
  enter,
  open,
  output,
  /** @param {number} id */
  ready: (id) => addon.traceMark(READY, id),
  schedule,
  state,
  whenFull,
  /** @param {number} id */
  withdraw: (id) => addon.traceMark(WITHDRAW, id),
};
