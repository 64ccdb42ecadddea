'use strict';
// Shows what the program has written up to the end of the step.

/** @import { Step, OutputLine } from './trace.js' */
/** @import { Moment } from './tour.js' */

const { element, find } = require('./dom.js');
const { labelOf } = require('./places.js');
const { countLeading } = require('./search.js');
const { SlidingList } = require('./sliding_list.js');
const { shorten } = require('./words.js');

const LONGEST_LINE = 2000;

class Output {
  #go;
  #list = new SlidingList(find('#written'));

  /** @param {(step: Step) => void} go */
  constructor(go) {
    this.#go = go;
  }

  /** @param {Moment} moment */
  show({ step, tour: { track } }) {
    const written = countLeading(track.output, ([piece]) => piece.step.index <= step.index);
    this.#list.show(written, (index) => this.#row(track.output[index], step), written - 1);
  }

  /**
   * @param {OutputLine} line
   * @param {Step} step
   */
  #row(line, step) {
    const pieces = line.slice(0, countLeading(line, (piece) => piece.step.index <= step.index));
    const { step: writer, stream } = pieces[pieces.length - 1];
    const text = shorten(pieces.map((piece) => piece.text).join(''), LONGEST_LINE);
    const row = element(
      'div',
      writer === step ? 'current' : '',
      element('span', stream === 'stderr' ? 'text stderr' : 'text', text),
      element('span', 'from', labelOf(writer.place)),
    );
    row.role = 'listitem';
    row.dataset.place = writer.place;
    row.onclick = () => getSelection()?.isCollapsed && this.#go(writer);
    return row;
  }
}

module.exports = { Output };
