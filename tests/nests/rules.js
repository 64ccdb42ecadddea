'use strict';
// The orders that docs/phases.md guarantees among timers, immediates and reads. A log does not say
// where one phase ends, so it is legal if there is any way to cut it into phases that keeps them all.
//
// A step is the main code or one callback of the loop, with the checkpoint after it.

const PHASES = ['timer', 'read', 'immediate'];
const MILLISECOND = 1000;

// How far each loop's timers may be from the log's clock, in microseconds. Node counts whole
// milliseconds, on a clock that may lag by one more. `exact` adds what only rondo's API guarantees.
const NODE = { early: 2 * MILLISECOND, late: 2 * MILLISECOND, exact: false };
// Before libuv 1.48, Node may go through its timers again without leaving their phase.
const OLD_NODE = { ...NODE, repeatsTimers: true };
const RONDO = { early: 1, late: 33, exact: true };

class Violation extends Error {}

function insist(condition, message) {
  if (!condition) throw new Violation(message);
}

class Timeline {
  waiting = new Map(); // by id, in the order they were started
  running = undefined;
  step = 0;
  time = 0;
  // Where the loop may be: a phase, its first step, and the timers that it must run.
  places = [{ phase: 'immediate', began: 0, owed: [] }];
  timersEnded = Infinity; // the first time that is known to lie after the last timers phase

  constructor(tolerance) {
    this.tolerance = tolerance;
  }

  add({ time, event }) {
    const [word, id, delay] = event.split(' ');
    if (word === 'main') this.timersEnded = time;
    if (word === 'run') this.run(this.waiting.get(id), time);
    if (word === 'immediate' || word === 'read') this.start({ phase: word, id });
    if (word === 'timer') this.startTimer(id, Math.max(1, delay) * MILLISECOND, this.time, time);
    if (word === 'again' && !this.running.cancelled)
      this.startTimer(id, this.running.delay, this.running.notBefore, time);
    if (word === 'cancel') this.cancel(id);
    this.time = time;
  }

  start(item) {
    this.waiting.set(item.id, { ...item, step: this.step });
  }

  startTimer(id, delay, after, before) {
    this.start({ phase: 'timer', id, delay, earliest: after + delay, latest: before + delay });
  }

  cancel(id) {
    this.waiting.delete(id);
    if (this.running?.id === id) this.running.cancelled = true;
  }

  waitingIn(phase) {
    return [...this.waiting.values()].filter((item) => item.phase === phase);
  }

  run(item, time) {
    insist(item, 'it was cancelled, or has run already');
    if (item.phase !== 'read') {
      const first = this.waitingIn(item.phase).find((other) => other.delay === item.delay);
      insist(first === item, `${item.phase} ${first.id} was started before it`);
    }
    if (item.phase === 'timer') this.checkDeadline(item, time);
    this.step++;
    this.places = this.placesFor(item);
    insist(this.places.length > 0, 'to reach its phase the loop would have to skip a callback');
    this.timersEnded = item.phase === 'timer' ? Infinity : Math.min(this.timersEnded, time);
    this.waiting.delete(item.id);
    this.running = { ...item, notBefore: this.time };
  }

  checkDeadline(timer, time) {
    const { early, late, exact } = this.tolerance;
    insist(time + early >= timer.earliest, 'it is early');
    const sooner = this.waitingIn('timer').find((other) => other.latest + late < timer.earliest);
    insist(!exact || !sooner, `timer ${sooner?.id} was due before it`);
  }

  // Stays in the phase or goes on, by one turn at most: more turns would allow nothing more.
  placesFor(item) {
    const found = new Map();
    for (let place of this.places) {
      for (let moves = 0; moves <= PHASES.length; moves++) {
        if (this.mayRun(item, place)) found.set(place.began, place);
        if (place.owed.some((owed) => this.waiting.get(owed.id) === owed)) break;
        place = this.enter(PHASES[(PHASES.indexOf(place.phase) + 1) % PHASES.length]);
      }
    }
    return [...found.values()];
  }

  // What is started during its own phase waits for the next turn.
  mayRun(item, { phase, began }) {
    if (item.phase !== phase) return false;
    return item.step < began || (phase === 'timer' && this.tolerance.repeatsTimers);
  }

  enter(phase) {
    const owed = phase === 'read' ? [] : this.waitingIn(phase);
    return { phase, began: this.step, owed: owed.filter((item) => this.isDue(item)) };
  }

  // Node lets a millisecond pass between two timers phases that run anything.
  isDue({ phase, latest }) {
    if (phase !== 'timer') return true;
    const due = this.tolerance.exact ? latest : Math.max(latest, this.timersEnded + MILLISECOND);
    return due + this.tolerance.late <= this.time;
  }
}

// Gives the first rule that the log breaks, or undefined.
function brokenRule(log, tolerance) {
  const timeline = new Timeline(tolerance);
  for (const [index, entry] of log.entries()) {
    try {
      timeline.add(entry);
    } catch (error) {
      if (!(error instanceof Violation)) throw error;
      return `event ${index}, "${entry.event}": ${error.message}`;
    }
  }
  const [left] = timeline.waiting.values();
  return left && `${left.phase} ${left.id} never ran`;
}

module.exports = { NODE, OLD_NODE, RONDO, brokenRule };
