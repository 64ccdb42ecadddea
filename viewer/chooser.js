'use strict';
// The list that opens behind a "+13 more".

/** @import { Sort, Track } from './track.js' */

const { element, find } = require('./dom.js');
const { nameAndLine, stepRow } = require('./rows.js');
const { VirtualList } = require('./virtual_list.js');
const { number } = require('./words.js');

/** A callback that never runs has no step to go to. @typedef {(rank: number) => number | Sort} Choices */

class Chooser {
  #go;
  #box = find('#chooser');
  #list = new VirtualList(find('#choices'), 24);

  /** @param {(index: number) => void} go */
  constructor(go) {
    this.#go = go;
  }

  /**
   * Gives the button that opens it.
   * @param {number} more how many callbacks the button stands for
   * @param {string} heading
   * @param {Track} track
   * @param {() => [number, Choices]} gather gives how many choices there are in all, and the choices
   */
  button(more, heading, track, gather) {
    const button = element('button', 'link more', `+${number(more)} more`);
    button.ariaHasPopup = 'dialog';
    button.onclick = () => {
      const [length, choices] = gather();
      find('#chooser h2').textContent = `${heading} (${number(length)})`;
      this.#box.showPopover();
      this.#list.show(length, (rank) => this.#row(track, choices(rank)), 0);
      find('#choices > *')?.focus();
    };
    return button;
  }

  /**
   * @param {Track} track
   * @param {number | Sort} choice
   */
  #row(track, choice) {
    if (typeof choice !== 'number')
      return element('div', 'quiet', nameAndLine(choice), element('span', 'time', 'never runs'));
    const row = stepRow(track.step(choice));
    row.role = 'button';
    row.tabIndex = 0;
    row.onclick = () => {
      this.#box.hidePopover();
      this.#go(choice);
    };
    row.addEventListener('keydown', ({ key }) => key === 'Enter' && row.click());
    return row;
  }
}

module.exports = { Chooser };
