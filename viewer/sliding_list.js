'use strict';
// A scrolling list of any length, of which only the rows near the view exist. Rows may wrap.

/** In pixels: no row is lower, and this much is drawn beyond the view. */
const LOWEST_ROW = 20;
const SPARE = 200;

class SlidingList {
  #box;
  #length = 0;
  #first = 0;
  /** @type {(index: number) => HTMLElement} */
  #makeRow = () => document.createElement('div');

  /** @param {HTMLElement} box */
  constructor(box) {
    this.#box = box;
    box.addEventListener('scroll', () => this.#slide());
  }

  /**
   * Draws the rows anew. Scrolls no more than it takes to have row `focus` in view.
   * @param {number} length
   * @param {(index: number) => HTMLElement} makeRow
   * @param {number} focus
   * @param {number} last a later row, to show as well if there is room
   */
  show(length, makeRow, focus, last = focus) {
    const before = this.#topOf(focus);
    this.#length = length;
    this.#makeRow = makeRow;
    this.#draw(focus);
    const row = this.#row(focus);
    if (!row) return;
    const room = Math.max(0, this.#box.clientHeight - row.offsetHeight);
    const margin = Math.min(80, room / 3);
    const top = Math.min(Math.max(before ?? room / 3, margin), room - margin);
    const far = before !== undefined && Math.abs(before - top) > room / 2;
    const end = this.#row(last) ?? row;
    const spare = this.#box.clientHeight - (end.offsetTop + end.offsetHeight - row.offsetTop);
    const highest = Math.max(spare - LOWEST_ROW, Math.min(2 * LOWEST_ROW, margin));
    this.#box.scrollTop = row.offsetTop - Math.min(far ? room / 3 : top, highest);
  }

  /** @param {number} index */
  #row(index) {
    return /** @type {HTMLElement | undefined} */ (this.#box.children[index - this.#first]);
  }

  /** @param {number} index */
  #topOf(index) {
    const row = this.#row(index);
    return row && row.offsetTop - this.#box.scrollTop;
  }

  /** @param {number} centre */
  #draw(centre) {
    const reach = Math.ceil((this.#box.clientHeight + SPARE) / LOWEST_ROW);
    this.#first = Math.max(0, centre - reach);
    const end = Math.min(this.#length, centre + reach);
    const rows = [];
    for (let index = this.#first; index < end; index++) rows.push(this.#makeRow(index));
    this.#box.replaceChildren(...rows);
  }

  /** Near an end of the rows that exist, draws others without moving what the reader sees. */
  #slide() {
    const { scrollTop, scrollHeight, clientHeight, childElementCount } = this.#box;
    const last = this.#first + childElementCount - 1;
    const up = this.#first > 0 && scrollTop < SPARE / 2;
    const down = last < this.#length - 1 && scrollHeight - scrollTop - clientHeight < SPARE / 2;
    if (up === down) return;
    const anchor = up ? this.#first : last;
    const top = this.#topOf(anchor) ?? 0;
    this.#draw(anchor);
    this.#box.scrollTop += (this.#topOf(anchor) ?? 0) - top;
  }
}

module.exports = { SlidingList };
