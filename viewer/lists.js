'use strict';
// The pane with the lists of steps and of requests, and the search and the order that each has.

/** @import { Moment } from './tour.js' */
/** @import { Request } from './track.js' */

/** @typedef {{ text: string, slowestFirst: boolean, matches?: (text: string) => boolean }} Query */

const { find } = require('./dom.js');
const { RequestList } = require('./request_list.js');
const { StepList } = require('./step_list.js');
const { number } = require('./words.js');

/**
 * It finds what has all the words, in any order and any case.
 * @param {string} text
 * @param {boolean} slowestFirst
 * @returns {Query}
 */
function queryOf(text, slowestFirst) {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  /** @param {string} row */
  const matches = (row) => words.every((word) => row.toLowerCase().includes(word));
  return { text, slowestFirst, matches: words.length ? matches : undefined };
}

class Lists {
  #search = /** @type {HTMLInputElement} */ (find('#search'));
  #sort = /** @type {HTMLSelectElement} */ (find('#sort'));
  #tabs;
  #open;
  /** @type {Moment | undefined} */
  #moment;

  /**
   * @param {(index: number) => void} go
   * @param {(request: Request) => void} follow
   */
  constructor(go, follow) {
    this.#tabs = [
      { button: find('#steps-tab'), list: new StepList(go), query: queryOf('', false) },
      { button: find('#requests-tab'), list: new RequestList(follow), query: queryOf('', false) },
    ];
    this.#open = this.#tabs[0];
    for (const tab of this.#tabs) {
      tab.button.onclick = () => this.#choose(tab);
      tab.list.box.onkeydown = (event) => this.#walk(event);
    }
    this.#search.oninput = this.#sort.onchange = () => {
      this.#open.query = queryOf(this.#search.value, this.#sort.value === 'slowest');
      this.#choose(this.#open);
    };
    this.#search.onkeydown = (event) => this.#walk(event);
  }

  /** @param {Moment} moment */
  show(moment) {
    const { requests } = moment.tour.track;
    const [steps, served] = this.#tabs;
    // A request that has just been picked is read by its steps.
    const picked = moment.tour.request && moment.tour.request !== this.#moment?.tour.request;
    const browsing = picked && this.#open === served && served.list.box.matches(':focus-visible');
    this.#moment = moment;
    served.button.hidden = requests.size === 0;
    served.button.textContent = `Requests (${number(requests.size)})`;
    this.#choose(requests.size === 0 || (picked && !browsing) ? steps : this.#open);
  }

  /** @param {{ button: HTMLElement, list: StepList | RequestList, query: Query }} open */
  #choose(open) {
    const tab = (this.#open = this.#tabs.find((each) => each === open) ?? this.#open);
    for (const each of this.#tabs) {
      each.button.ariaSelected = String(each === tab);
      each.list.box.hidden = each !== tab;
    }
    if (this.#search.value !== tab.query.text) this.#search.value = tab.query.text;
    this.#sort.value = tab.query.slowestFirst ? 'slowest' : 'order';
    if (this.#moment) tab.list.show(this.#moment, tab.query);
  }

  /** @param {KeyboardEvent} event */
  #walk(event) {
    const distance = { ArrowUp: -1, ArrowDown: 1, Enter: event.shiftKey ? -1 : 1 }[event.key];
    if (!distance) return;
    event.preventDefault();
    this.#open.list.move(distance);
  }
}

module.exports = { Lists };
