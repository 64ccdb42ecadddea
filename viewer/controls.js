'use strict';
// Turns buttons and keys into moves, and plays the steps one after another.

/** @import { Moment } from './tour.js' */
/** @import { Step } from './trace.js' */
/** @import { Timeline } from './timeline.js' */

const { find } = require('./dom.js');
const { number } = require('./words.js');

/** Milliseconds for a step, at normal speed. */
const PACE = 2000;

class Controls {
  #go;
  #now;
  #timer = 0;
  #scrubber = /** @type {HTMLInputElement} */ (find('#scrubber'));

  /**
   * @param {(step: Step) => void} go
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
      ArrowUp: buttons.back,
      ArrowDown: buttons.forward,
      Home: buttons.first,
      End: buttons.last,
      ' ': buttons.play,
      s: () => go(now().cause ?? now().step),
      l: () => go(now().tour.slowest()),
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
    const last = tour.steps.length - 1;
    const words = `Step ${number(position + 1)} of ${number(last + 1)}`;
    find('#position').textContent = words;
    this.#scrubber.max = String(last);
    this.#scrubber.value = String(position);
    this.#scrubber.ariaValueText = `${words}: ${step.label}`;
    // Unlike a disabled button, these keep the keyboard's focus.
    find('#first').ariaDisabled = find('#back').ariaDisabled = String(position === 0);
    find('#last').ariaDisabled = find('#forward').ariaDisabled = String(position === last);
    this.#setPlaying(false);
  }

  /** @param {number} distance */
  #moveBy(distance) {
    const { position, tour } = this.#now();
    this.#go(tour.steps[Math.max(0, Math.min(position + distance, tour.steps.length - 1))]);
  }

  #atEnd() {
    return this.#now().position === this.#now().tour.steps.length - 1;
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
  if (altKey || ctrlKey || metaKey || focused.matches('select')) return true;
  if (key === 'ArrowUp' || key === 'ArrowDown') return !focused.matches('#steps');
  return key === ' ' && focused.matches('button, [type=checkbox]');
}

module.exports = { Controls };
