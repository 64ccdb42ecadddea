'use strict';
// A scrolling list of any length, of which only the rows near the view exist. All rows are equally
// high, and two spacers stand for the missing ones, so the browser scrolls as it always does.

/** In pixels: this much is drawn beyond the view. */
const SPARE = 300;
/** Browsers limit an element's height. In a longer list, scrolling moves the rows further. */
const TALLEST = 8e6;

class VirtualList {
  #box;
  #rowHeight;
  #length = 0;
  #first = 0;
  #end = 0;
  /** What `show` has last brought into view. It stays there until the reader scrolls. */
  #placed = { scrollTop: NaN, focus: -1, last: -1 };
  /** @type {(index: number) => HTMLElement} */
  #makeRow = () => document.createElement('div');

  /**
   * @param {HTMLElement} box
   * @param {number} rowHeight in pixels
   */
  constructor(box, rowHeight) {
    this.#box = box;
    this.#rowHeight = rowHeight;
    box.style.setProperty('--row', `${rowHeight}px`);
    box.addEventListener('scroll', () => this.#draw(box.scrollTop));
    new ResizeObserver(() => {
      const { scrollTop, focus, last } = this.#placed;
      if (box.scrollTop === scrollTop) this.show(this.#length, this.#makeRow, focus, last);
      else this.#draw(box.scrollTop);
    }).observe(box);
  }

  /**
   * Draws the rows anew. Scrolls no more than it takes to have row `focus` in view.
   * @param {number} length
   * @param {(index: number) => HTMLElement} makeRow
   * @param {number} focus -1 to stay
   * @param {number} last a later row, to show as well if there is room
   */
  show(length, makeRow, focus, last = focus) {
    let offset = this.#box.scrollTop * this.#speed();
    this.#length = length;
    this.#makeRow = makeRow;
    this.#first = this.#end = -1;
    const room = Math.max(0, this.#box.clientHeight - this.#rowHeight);
    if (focus >= 0) {
      const before = focus * this.#rowHeight - offset;
      const margin = Math.min(80, room / 3);
      const near = Math.min(Math.max(before, margin), room - margin);
      const top = Math.abs(before - near) > room / 2 ? room / 3 : near;
      const highest = Math.max(room - (last - focus + 1) * this.#rowHeight, Math.min(40, margin));
      offset = focus * this.#rowHeight - Math.min(top, highest);
    }
    const furthest = this.#height() - this.#box.clientHeight;
    const scrollTop = Math.round(Math.max(0, Math.min(offset / this.#speed(), furthest)));
    this.#draw(scrollTop);
    // A few rows may be higher than the rest, if the style sheet lets them.
    const row = /** @type {HTMLElement | undefined} */ (this.#box.children[focus - this.#first]);
    const extra = row && this.#speed() === 1 ? row.offsetTop - focus * this.#rowHeight : 0;
    this.#box.scrollTop = scrollTop + extra;
    this.#placed = { scrollTop: this.#box.scrollTop, focus, last };
  }

  #height() {
    return Math.min(this.#length * this.#rowHeight, TALLEST);
  }

  /** How far the rows move for a pixel of scrolling. */
  #speed() {
    const [whole, view] = [this.#length * this.#rowHeight, this.#box.clientHeight];
    return whole > TALLEST ? (whole - view) / (TALLEST - view) : 1;
  }

  /** @param {number} scrollTop */
  #draw(scrollTop) {
    const [box, rowHeight] = [this.#box, this.#rowHeight];
    // Where the first row would lie: at 0, unless the list is too long.
    const origin = scrollTop * (1 - this.#speed());
    const top = Math.max(0, scrollTop - SPARE);
    const bottom = Math.min(this.#height(), scrollTop + box.clientHeight + SPARE);
    const first = Math.min(this.#length, Math.ceil((top - origin) / rowHeight));
    const end = Math.max(first, Math.min(this.#length, Math.round((bottom - origin) / rowHeight)));
    box.style.setProperty('--above', `${Math.max(0, origin + first * rowHeight)}px`);
    box.style.setProperty('--below', `${Math.max(0, this.#height() - origin - end * rowHeight)}px`);
    this.#fill(first, end);
  }

  /**
   * The rows that stay are kept, and with them a selection or a touch.
   * @param {number} first
   * @param {number} end
   */
  #fill(first, end) {
    const box = this.#box;
    if (first >= this.#end || end <= this.#first) {
      box.replaceChildren();
      this.#first = this.#end = first;
    }
    for (; this.#first < first; this.#first++) box.firstChild?.remove();
    for (; this.#end > end; this.#end--) box.lastChild?.remove();
    while (this.#first > first) box.prepend(this.#makeRow(--this.#first));
    while (this.#end < end) box.append(this.#makeRow(this.#end++));
  }
}

module.exports = { VirtualList };
