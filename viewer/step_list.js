'use strict';
// Lists the steps in the order they ran, by turn.

/** @import { Step } from './trace.js' */
/** @import { Moment } from './tour.js' */

const { element, find } = require('./dom.js');
const { QUEUES } = require('./places.js');
const { SlidingList } = require('./sliding_list.js');
const { number } = require('./words.js');

/** @param {Step} step */
function headingOf({ phase, turn }) {
  if (phase === 'exit') return 'After the loop';
  return turn ? `Turn ${number(turn)}` : 'Before the first turn';
}

class StepList {
  #go;
  #list = new SlidingList(find('#steps'));

  /** @param {(step: Step) => void} go */
  constructor(go) {
    this.#go = go;
  }

  /** @param {Moment} moment */
  show({ position, tour: { steps } }) {
    this.#list.show(steps.length, (index) => this.#row(steps, index, position), position);
    find('#steps').setAttribute('aria-activedescendant', `step-${position}`);
  }

  /**
   * @param {Step[]} steps
   * @param {number} index
   * @param {number} position
   */
  #row(steps, index, position) {
    const step = steps[index];
    const queued = QUEUES.includes(step.place);
    const line = step.site && step.args.kind !== 'main' ? ` :${step.site.line}` : '';
    const row = element(
      'div',
      '',
      element('span', 'name', step.label, element('span', 'line', line)),
      element('span', 'place-name', queued ? step.place.slice(0, -1) : step.phase),
    );
    row.id = `step-${index}`;
    row.role = 'option';
    row.ariaSelected = String(index === position);
    row.ariaPosInSet = String(index + 1);
    row.ariaSetSize = String(steps.length);
    row.dataset.place = step.place;
    if (index && headingOf(step) !== headingOf(steps[index - 1]))
      row.dataset.turn = headingOf(step);
    row.classList.toggle('current', index === position);
    row.classList.toggle('nested', queued);
    row.classList.toggle('quiet', step.internal || step.type === 'wait');
    row.onclick = () => this.#go(step);
    return row;
  }
}

module.exports = { StepList };
