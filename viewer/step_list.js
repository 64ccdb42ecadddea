'use strict';
// Lists the steps, in the order they ran or the slowest first, and those alone that a search finds.

/** @import { Query } from './lists.js' */
/** @import { Moment, Tour } from './tour.js' */

const { find } = require('./dom.js');
const { stepRow } = require('./rows.js');
const { VirtualList } = require('./virtual_list.js');
const { number } = require('./words.js');

/**
 * @param {Tour} tour
 * @param {Query} query
 */
function stepsOf(tour, { slowestFirst, matches }) {
  const all = slowestFirst ? tour.bySlowness() : tour.indices;
  if (!matches) return all;
  const found = tour.track.sorts.map(({ label, args: { at, projectAt, kind, event, phase, queue } }) =>
    matches([label, at, projectAt, kind, event, queue ?? phase].join(' ')),
  );
  return all.filter((index) => found[tour.track.steps.sort[index]]);
}

class StepList {
  box = find('#steps');
  #go;
  #list = new VirtualList(this.box, 24);
  /** The steps that it lists. @type {Int32Array} */
  #indices = new Int32Array();
  #current = -1;
  /** What those were chosen by. @type {[Tour?, Query?]} */
  #choice = [];

  /** @param {(index: number) => void} go */
  constructor(go) {
    this.#go = go;
  }

  /**
   * @param {Moment} moment
   * @param {Query} query
   */
  show({ step, tour }, query) {
    const asked = query !== this.#choice[1];
    if (asked || tour !== this.#choice[0]) this.#indices = stepsOf(tour, query);
    this.#choice = [tour, query];
    this.#current = this.#indices.indexOf(step.index);
    const focus = asked && (query.slowestFirst || this.#current < 0) ? 0 : this.#current;
    this.#list.show(this.#indices.length, (rank) => this.#row(tour, rank, !query.slowestFirst), focus);
    this.box.setAttribute('aria-activedescendant', this.#current < 0 ? '' : `step-${this.#current}`);
  }

  /** @param {number} distance in rows */
  move(distance) {
    const index = this.#indices[this.#current < 0 ? 0 : this.#current + distance];
    if (index !== undefined) this.#go(index);
  }

  /**
   * @param {Tour} tour
   * @param {number} rank
   * @param {boolean} inOrder
   */
  #row(tour, rank, inOrder) {
    const step = tour.step(tour.positionOf(this.#indices[rank]));
    const row = stepRow(step);
    row.id = `step-${rank}`;
    row.role = 'option';
    row.ariaSelected = String(rank === this.#current);
    row.ariaPosInSet = String(rank + 1);
    row.ariaSetSize = String(this.#indices.length);
    row.classList.toggle('current', rank === this.#current);
    if (inOrder && rank && step.turn !== tour.track.steps.turn[this.#indices[rank - 1]]) {
      row.classList.add('new-turn');
      row.title = `Turn ${number(step.turn)}`;
    }
    row.onclick = () => this.#go(step.index);
    return row;
  }
}

module.exports = { StepList };
