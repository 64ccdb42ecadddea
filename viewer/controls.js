'use strict';
// Turns buttons and keys into moves, and plays the steps one after another.

/** @import { Moment } from './tour.js' */
/** @import { Timeline } from './timeline.js' */

const { find } = require('./dom.js');
const { number } = require('./words.js');

/** Milliseconds for a step, at normal speed. */
const PACE = 2000;

class Controls {
  #go;
  #now;
  #timer = 0;
  /** Among the slowest, the rank of the step that L has led to; -1 after any other move. */
  #slowRank = -1;
  #scrubber = /** @type {HTMLInputElement} */ (find('#scrubber'));

  /**
   * @param {(index: number) => void} go
   * @param {() => Moment} now
   * @param {Timeline} timeline
   */
  constructor(go, now, timeline) {
    this.#go = go;
    this.#now = now;
    const buttons = {
      first: () => this.#moveBy(-Infinity),
      back: () => this.#moveBy(-1),
      play: () => this.#playOrPause(),
      forward: () => this.#moveBy(1),
      last: () => this.#moveBy(Infinity),
      'zoom-in': () => timeline.zoom(3),
      'zoom-out': () => timeline.zoom(1 / 3),
    };
    for (const [id, action] of Object.entries(buttons)) find(`#${id}`).onclick = action;
    this.#scrubber.oninput = () => this.#moveBy(this.#scrubber.valueAsNumber - now().position);
    const axis = /** @type {HTMLSelectElement} */ (find('#axis'));
    axis.onchange = () => timeline.scale(axis.value === 'time');

    /** @type {Record<string, (event: KeyboardEvent) => void>} */
    const keys = {
      ArrowLeft: (event) => (event.shiftKey ? go(now().tour.turnBefore(now())) : buttons.back()),
      ArrowRight: (event) => (event.shiftKey ? go(now().tour.turnAfter(now())) : buttons.forward()),
      Home: buttons.first,
      End: buttons.last,
      ' ': buttons.play,
      s: () => go((now().cause ?? now().step).index),
      n: () => go(now().sequels[0] ?? now().step.index),
      l: () => this.#nextSlowest(),
      r: () => find(now().tour.request ? '#all-steps' : '#follow').click(),
      '/': () => find('#search').focus(),
      i: () => find('#internals').click(),
      '+': buttons['zoom-in'],
      '=': buttons['zoom-in'],
      '-': buttons['zoom-out'],
      '?': () => find('#help-button').click(),
    };
    addEventListener('keydown', (event) => {
      const action = keys[event.key] ?? keys[event.key.toLowerCase()];
      if (!action || belongsToBrowser(event)) return;
      event.preventDefault();
      action(event);
    });
  }

  /** @param {Moment} moment */
  show({ position, step, tour }) {
    const last = tour.indices.length - 1;
    const words = `Step ${number(position + 1)} of ${number(last + 1)}`;
    find('#position').textContent = words;
    this.#scrubber.max = String(last);
    this.#scrubber.value = String(position);
    this.#scrubber.ariaValueText = `${words}: ${step.label}`;
    // Unlike a disabled button, these keep the keyboard's focus.
    find('#first').ariaDisabled = find('#back').ariaDisabled = String(position === 0);
    find('#last').ariaDisabled = find('#forward').ariaDisabled = String(position === last);
    this.#setPlaying(false);
    this.#slowRank = -1;
  }

  #nextSlowest() {
    const slowest = this.#now().tour.bySlowness();
    const rank = (this.#slowRank + 1) % slowest.length;
    this.#go(slowest[rank] ?? this.#now().step.index);
    this.#slowRank = rank;
  }

  /** @param {number} distance */
  #moveBy(distance) {
    const { position, tour } = this.#now();
    this.#go(tour.indices[Math.max(0, Math.min(position + distance, tour.indices.length - 1))]);
  }

  #atEnd() {
    return this.#now().position === this.#now().tour.indices.length - 1;
  }

  #playOrPause() {
    if (this.#timer) this.#setPlaying(false);
    else this.#playStep(this.#atEnd() ? -Infinity : 1);
  }

  /**
   * Every move stops the play, so that the reader can take over; this one starts it again.
   * @param {number} distance
   */
  #playStep(distance) {
    this.#moveBy(distance);
    this.#setPlaying(!this.#atEnd());
  }

  /** @param {boolean} playing */
  #setPlaying(playing) {
    const speed = Number(/** @type {HTMLSelectElement} */ (find('#speed')).value);
    clearTimeout(this.#timer);
    this.#timer = playing ? window.setTimeout(() => this.#playStep(1), PACE / speed) : 0;
    find('#play').textContent = playing ? 'Pause' : 'Play';
  }
}

/**
 * Whether the key is a shortcut of the browser, or works the control that has the focus.
 * @param {KeyboardEvent} event
 */
function belongsToBrowser({ key, target, altKey, ctrlKey, metaKey }) {
  const focused = /** @type {Element} */ (target);
  if (altKey || ctrlKey || metaKey || focused.matches('#search')) return true;
  // A menu keeps the focus once it has been used, and has the other two arrows to move by.
  if (focused.matches('select')) return key !== 'ArrowLeft' && key !== 'ArrowRight';
  return key === ' ' && focused.matches('button, [type=checkbox]');
}

module.exports = { Controls };
