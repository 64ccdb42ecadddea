'use strict';
// Says in one sentence what runs in a step, and why now.

/** @import { Trace } from './trace.js' */
/** @import { Step, Track, Waiter } from './track.js' */
/** @import { Moment } from './tour.js' */

const { countLeading } = require('./search.js');
const { Flag } = require('./track.js');
const { count, duration, number, shorten } = require('./words.js');

/** In microseconds: a timer that fires within this time of its moment is on time. */
const ON_TIME = 3000;
/** In microseconds: how long after a timer's start it may have been recorded. */
const RECORDING_LAG = 1e6;

/** What has happened when a callback of each kind runs. */
const NEWS = new Map([
  ['file', 'A file operation has finished'],
  ['work', 'Work on the thread pool has finished'],
  ['lookup', 'A name lookup has finished'],
  ['random', 'Random bytes are ready'],
  ['accept', 'A connection has come in'],
  ['connect', 'An attempt to connect has finished'],
  ['write', 'A write has finished'],
  ['shutdown', 'The writing side of a stream has shut down'],
  ['tcp', 'A TCP socket is ready'],
  ['pipe', 'A pipe is ready'],
  ['terminal', 'The terminal has input'],
  ['udp', 'A UDP socket is ready'],
  ['process', 'A child process has exited'],
  ['signal', 'A signal has arrived'],
  ['watch', 'A watched descriptor is ready'],
  ['file-watch', 'A watched file has changed'],
  ['file-poll', 'A watched file has changed'],
  ['wake-up', 'The loop was sent a wake-up'],
]);

/** What an await has waited for, by the kind of the callback that ended it. */
const AWAITED = new Map([
  ['timer', 'a timer'],
  ['immediate', 'an immediate'],
  ['file', 'a file operation'],
  ['work', 'work on the thread pool'],
  ['lookup', 'a name lookup'],
  ['accept', 'a connection to come in'],
  ['connect', 'a connection'],
  ['write', 'a write'],
  ['tcp', 'a TCP socket'],
  ['tls', 'a TLS socket'],
  ['http', 'an HTTP message'],
  ['pipe', 'a pipe'],
  ['udp', 'a UDP socket'],
  ['process', 'a child process'],
  ['port', 'a message'],
  ['signal', 'a signal'],
]);

/** @param {Step} step */
function nameOf({ label, args, site }) {
  if (args.internal) return "a callback of Node's own";
  if (label === 'main code') return 'the main code';
  return label === args.kind && site ? `the ${label} callback of line ${site.line}` : `“${label}”`;
}

/**
 * The step that left a callback waiting.
 * @param {Track} track
 * @param {Waiter} [waiter]
 */
const adderOf = (track, waiter) => (waiter && waiter.addedBy >= 0 ? track.step(waiter.addedBy) : undefined);

/**
 * How many were waiting in a place when the step began, or at least did not come from it.
 * @param {Moment} moment
 * @param {'ticks' | 'microtasks' | 'timers' | 'check'} place
 */
function overtaken({ effects, waiting }, place) {
  return effects.reduce((left, { what, times }) => left - (what === place ? times : 0), waiting[place].total);
}

/** @param {Moment} moment */
function explainTick(moment) {
  const adder = adderOf(moment.tour.track, moment.step.waiter);
  const microtasks = overtaken(moment, 'microtasks');
  const held = microtasks + overtaken(moment, 'timers') + overtaken(moment, 'check');
  if (adder?.place === 'microtasks')
    return 'A microtask added this tick, so it had to wait for the microtask queue to empty; it still runs before the loop goes on.';
  if (adder?.place === 'ticks' && held > 0)
    return `A tick added this tick, and nothing else runs until the tick queue is empty, so ${count(held, 'other callback')} must go on waiting.`;
  if (adder?.place === 'ticks')
    return 'A tick added this tick, and the tick queue is run until it is empty, however long that takes.';
  const after = adder ? `${nameOf(adder)} has returned` : 'a callback has returned';
  if (microtasks > 0)
    return `Now that ${after}, ticks go first: this one runs ahead of ${count(microtasks, 'microtask')}, no matter which was added first.`;
  return `Now that ${after}, its ticks run, before the loop can go on to anything else.`;
}

/** @param {Step} step */
function settledWords({ awaited, args: { kind, waitedFor, peer } }) {
  const goesOn = kind === 'await' ? 'the function goes on' : 'this reaction runs';
  if (!waitedFor) return `${kind === 'await' ? 'What it awaited' : 'Its promise'} has settled, so ${goesOn}`;
  const what = AWAITED.get(waitedFor) ?? `a callback of the kind “${waitedFor}”`;
  return `After ${duration(awaited)} of waiting for ${what}${peer ? ` (${peer})` : ''}, ${goesOn}`;
}

/** @param {Moment} moment */
function explainMicrotask(moment) {
  const { step, tour, position } = moment;
  const { kind } = step.args;
  if (kind === 'main')
    return "An ES module's main code runs as a microtask, so the promises that it settles go before its ticks.";
  const before = position > 0 ? tour.step(position - 1) : undefined;
  const what = kind === 'await' || kind === 'promise' ? settledWords(step) : 'This microtask runs';
  const ticks = overtaken(moment, 'ticks');
  if (ticks > 0)
    return `${what}, ahead of ${count(ticks, 'tick')}: once microtasks have begun, their queue is emptied before ticks get another look.`;
  if (step.args.waitedFor) return `${what}.`;
  if (before?.place === 'microtasks' && before.turn === step.turn && before.phase === step.phase)
    return `${what}: it is next in the microtask queue, which is emptied before the loop goes on.`;
  return `${what} now that the tick queue is empty, before the loop goes on.`;
}

/**
 * The callback that ran longest between a timer's moment and its firing, if it took half that time.
 * @param {Moment} moment
 * @param {number} due
 */
function blockerOf({ step, tour: { track } }, due) {
  const { start, end, flags } = track.steps;
  const begun = countLeading(start.subarray(0, step.index), (time) => time <= due);
  for (let index = Math.max(0, begun - 1); index < step.index; index++) {
    const overlap = end[index] - Math.max(start[index], due);
    if (!(flags[index] & Flag.WAIT) && 2 * overlap >= step.start - due) return track.step(index);
  }
  return undefined;
}

/** @param {Moment} moment */
function explainTimer(moment) {
  const { step, waiting, tour } = moment;
  const { waiter } = step;
  if (!waiter || Number.isNaN(waiter.delay))
    return 'A timer is due, and the loop has come to the timers phase.';
  const timer = `This ${duration(waiter.delay)} ${waiter.args.repeats ? 'interval' : 'timer'}`;
  const late = step.start - waiter.due;
  // Only what the main code set up races: the loop begins with a look at the clock.
  const races = [waiter, waiting.check.first[0]].every((each) => adderOf(tour.track, each)?.phase === 'main');
  if (step.turn === 0 && races)
    return `${timer} was already due when the loop began, so it beats the immediate; had the loop begun before it was due, it would have lost.`;
  if (late > ON_TIME) {
    const blocker = blockerOf(moment, waiter.due);
    const why = blocker
      ? `${nameOf(blocker)} was running, and a timer cannot interrupt a callback`
      : 'a delay is only a minimum, and the loop has only now come to it';
    return `${timer} fires ${duration(late)} late: ${why}.`;
  }
  if (step.turn === 0)
    return `${timer} was already due when the loop began, and the loop looks at timers once before its first turn.`;
  return `${timer} is due, and the loop has come round to the timers phase.`;
}

/** @param {Moment} moment */
function explainImmediate(moment) {
  const { step, waiting, tour } = moment;
  const adder = adderOf(tour.track, step.waiter) ?? moment.cause;
  // A timer that was set at another time would be in the same order with it on every run.
  const rival = waiting.timers.first.find((timer) => {
    const setter = adderOf(tour.track, timer);
    return timer.delay <= 1000 && setter?.phase === adder?.phase && setter?.turn === adder?.turn;
  });
  if (adder?.phase === 'check')
    return 'This immediate was added during a check phase, so it had to wait for the next turn, which let timers and I/O in.';
  if (adder?.phase === 'poll')
    return `This immediate was added during poll, and check comes straight after poll${rival ? ', so it beats the timer every time' : ''}.`;
  if (rival && adder?.phase === 'main')
    return `The ${duration(rival.delay)} timer was not yet due when the loop looked, so this immediate wins; on a slower start the timer would.`;
  return 'The loop has come through poll to the check phase, where immediates run in the order they were added.';
}

/** @param {Step} step */
function newsOf({ index, request, args: { event, kind = '' } }) {
  if (request?.first === index) return `The request ${shorten(request.label, 60)} has come in`;
  const news = NEWS.get(kind);
  if (!event) return news ?? 'An I/O operation has a result';
  return news ? `${news}, which emits '${event}'` : `I/O has led to the event '${event}'`;
}

/**
 * Node and V8 set timers too, which the reader would look for in vain.
 * @param {Moment} moment
 * @param {number} due
 */
function nameOfNextTimer({ waiting, tour: { track } }, due) {
  const shown = waiting.timers.first.some((timer) => timer.due <= due + RECORDING_LAG);
  return track.node && !shown ? "the next timer, one of Node's own," : 'the next timer';
}

/** @param {Moment} moment */
function explainWait(moment) {
  const { args, start, end, timeout, sleeps, slept = 0 } = moment.step;
  const { why, woke } = args;
  if (sleeps) {
    const last = woke === 'timer' ? 'until a timer is due' : woke ? 'until I/O arrives' : 'in vain';
    return `None of your callbacks is ready, so poll sleeps ${number(sleeps)} times while Node does its own work, ${duration(slept)} in all, ${last}.`;
  }
  const time = duration(end - start);
  if (why === 'timer' && Number.isNaN(timeout))
    return `Nothing is ready to run, so poll sleeps for ${time}, until ${woke === 'timer' ? 'a timer is due' : woke ? 'I/O arrives' : 'the trace ends'}.`;
  const plan =
    why === 'timer'
      ? `Nothing is ready to run and ${nameOfNextTimer(moment, start + timeout)} is ${duration(timeout)} away, so poll sleeps`
      : 'Nothing is ready to run and no timer is set, so poll sleeps until there is I/O';
  if (!woke) return `${plan}; the trace ends ${time} later.`;
  if (woke === 'timer') return `${plan} until it is due.`;
  return why === 'timer' ? `${plan}; I/O wakes it sooner, after ${time}.` : `${plan}: ${time}.`;
}

/**
 * An older trace knows only how the command ended, which is said of the first track alone.
 * @param {Track} track
 * @param {Trace} trace
 */
function endingOf(track, { exit, tracks }) {
  const ending = track.exit ?? (track === tracks[0] ? exit : undefined);
  const who = track.isWorker ? 'the worker' : track.exit && tracks.length > 1 ? 'the process' : 'the command';
  if (!ending) return { status: '' };
  const how = ending.signal ? `was ended by ${ending.signal}` : `exited with code ${ending.code}`;
  return { code: ending.code, status: `; ${who} ${how}` };
}

/**
 * @param {Moment} moment
 * @param {Trace} trace
 */
function explainEnd({ step, waiting, tour: { track } }, trace) {
  const { code, status } = endingOf(track, trace);
  const who = track.isWorker ? 'The worker' : 'The program';
  if (track.failures.some(({ handled }) => !handled))
    return `${who} ends with an error that nothing caught, so nothing that waits will run${status}.`;
  if (trace.recorded) return `The flight recorder saved its file here${status}.`;
  const unfinished = track.sorts.map(({ args }) => args.unfinished === true);
  const cut = track.steps.sort.subarray(0, step.index).findIndex((sort) => unfinished[sort]);
  const before = step.index > 0 ? track.step(step.index - 1) : undefined;
  if (cut >= 0) return `${who} ends inside ${nameOf(track.step(cut))}, so nothing that waits will run${status}.`;
  if (before?.type === 'wait' && !before.args.woke)
    return `${who} ends while poll is asleep, with the loop still alive${status}.`;
  if (trace.leftOut.length || code !== 0) return `The trace ends here${status}.`;
  const idle = waiting.timers.total + waiting.check.total > 0;
  return `${idle ? 'What is left does not keep' : 'Nothing is left that keeps'} the loop going, so it ends${status}.`;
}

/** @param {Step} step */
function explainOutside({ place, args: { event, kind } }) {
  if (event === 'beforeExit')
    return "The loop has run out of work, so 'beforeExit' is emitted; anything scheduled now starts it again.";
  if (event === 'exit')
    return "The process is about to exit, so 'exit' is emitted; the loop will not turn again.";
  if (place === 'exit') return 'The loop has run out of work, so its exit hooks run.';
  if (kind === 'main' || !kind)
    return 'The main code runs first, to its very end: whatever it schedules can only wait until then.';
  return 'This runs outside the turns of the loop, straight from the main code.';
}

/**
 * @param {Moment} moment
 * @param {Trace} trace
 */
function explain(moment, trace) {
  const { step } = moment;
  const { kind, event } = step.args;
  if (step.type === 'end') return explainEnd(moment, trace);
  if (step.type === 'wait') return explainWait(moment);
  if (kind === 'rejection' || event === 'unhandledRejection')
    return 'Both queues are empty and a rejected promise still has no handler, so that is reported now.';
  if (kind === 'error') return 'Nothing caught an error, so Node reports it now.';
  switch (step.place) {
    case 'ticks':
      return event
        ? `Node put off the event '${event}' to a tick, so it is emitted straight after the callback that caused it.`
        : explainTick(moment);
    case 'microtasks':
      return explainMicrotask(moment);
    case 'timers':
      return explainTimer(moment);
    case 'pending':
      return `${newsOf(step)}; no callback runs inside the call that started it, so it was put off to the pending phase.`;
    case 'idle':
      return `This ${step.phase} hook runs on every turn, before poll${step.phase === 'idle' ? ', and keeps poll from sleeping' : ''}.`;
    case 'poll':
      return `${newsOf(step)}, and poll is where the loop collects I/O and runs its callbacks.`;
    case 'check':
      return kind === 'hook'
        ? 'This check hook runs on every turn, straight after poll.'
        : explainImmediate(moment);
    case 'close':
      return 'A handle was closed, and the close phase, after check, is where it has its last callback.';
    default:
      return explainOutside(step);
  }
}

module.exports = { explain };
