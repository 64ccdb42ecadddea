'use strict';
// Shows what the program has written up to the end of the step.

/** @import { Moment } from './tour.js' */

const { element, find } = require('./dom.js');
const { PLACES, labelOf } = require('./places.js');
const { countLeading } = require('./search.js');
const { asShown } = require('./terminal.js');
const { VirtualList } = require('./virtual_list.js');
const { shorten } = require('./words.js');

const LONGEST_LINE = 2000;

class Output {
  #go;
  #list = new VirtualList(find('#written'), 20);

  /** @param {(index: number) => void} go */
  constructor(go) {
    this.#go = go;
  }

  /** @param {Moment} moment */
  show(moment) {
    const { track } = moment.tour;
    const pieces = track.piecesAfter(moment.step.index);
    const written = countLeading(track.lines, (first) => first < pieces);
    this.#list.show(written, (line) => this.#row(moment, line, pieces), written - 1);
  }

  /**
   * @param {Moment} moment
   * @param {number} line
   * @param {number} written how many pieces there are so far
   */
  #row({ step, tour: { track } }, line, written) {
    const end = Math.min(track.lines[line + 1] ?? Infinity, written);
    const writer = track.pieces.step[end - 1];
    const place = PLACES[track.steps.place[writer]];
    const stream = track.sorts[track.pieces.sort[end - 1]].type;
    const text = asShown(track.texts.slice(track.lines[line], end).join(''), LONGEST_LINE + 1);
    const shown = element('span', 'text', shorten(text, LONGEST_LINE));
    shown.dataset.stream = stream;
    const row = element('div', writer === step.index ? 'current' : '', shown, element('span', 'from', labelOf(place)));
    row.role = 'listitem';
    row.dataset.place = place;
    row.onclick = () => getSelection()?.isCollapsed && this.#go(writer);
    return row;
  }
}

module.exports = { Output };
