'use strict';
// Lists the HTTP requests that the track served, in the order they came or the slowest first.

/** @import { Query } from './lists.js' */
/** @import { Moment } from './tour.js' */
/** @import { Request, Track } from './track.js' */

const { find } = require('./dom.js');
const { requestRow } = require('./rows.js');
const { VirtualList } = require('./virtual_list.js');

/** @param {Request} request */
const durationOf = ({ args }) => args.duration ?? 0;

/**
 * @param {Track} track
 * @param {Query} query
 */
function requestsOf(track, { slowestFirst, matches }) {
  const found = [...track.requests.values()].filter(
    ({ label, args }) => matches?.(`${label} ${args.status ?? 'no answer'}`) ?? true,
  );
  return slowestFirst ? found.sort((one, other) => durationOf(other) - durationOf(one)) : found;
}

class RequestList {
  box = find('#requests');
  #follow;
  #list = new VirtualList(this.box, 36);
  /** @type {Request[]} */
  #requests = [];
  #longest = 0;
  #current = -1;
  /** What the requests were chosen by. @type {[Track?, Query?]} */
  #choice = [];

  /** @param {(request: Request) => void} follow */
  constructor(follow) {
    this.#follow = follow;
  }

  /**
   * @param {Moment} moment
   * @param {Query} query
   */
  show({ tour: { track, request } }, query) {
    const fresh = track !== this.#choice[0] || query !== this.#choice[1];
    if (fresh) {
      this.#requests = requestsOf(track, query);
      this.#longest = this.#requests.reduce((longest, each) => Math.max(longest, durationOf(each)), 0);
    }
    this.#choice = [track, query];
    this.#current = request ? this.#requests.indexOf(request) : -1;
    this.#list.show(this.#requests.length, (rank) => this.#row(rank), fresh ? 0 : this.#current);
    this.box.setAttribute('aria-activedescendant', this.#current < 0 ? '' : `request-${this.#current}`);
  }

  /** @param {number} distance in rows */
  move(distance) {
    const request = this.#requests[this.#current < 0 ? 0 : this.#current + distance];
    if (request) this.#follow(request);
  }

  /** @param {number} rank */
  #row(rank) {
    const request = this.#requests[rank];
    const row = requestRow(request, this.#longest);
    row.id = `request-${rank}`;
    row.role = 'option';
    row.ariaSelected = String(rank === this.#current);
    row.classList.toggle('current', rank === this.#current);
    row.onclick = () => this.#follow(request);
    return row;
  }
}

module.exports = { RequestList };
