'use strict';
// Says which request the reader follows, and where its time went.

/** @import { Moment } from './tour.js' */
/** @import { Request } from './track.js' */

const { element, find } = require('./dom.js');
const { SHARES, statusOf, timeBar } = require('./rows.js');
const { duration } = require('./words.js');

/** In microseconds: a shorter wait before the request was read is not worth a mention. */
const NOTICEABLE = 1000;

/** @param {Request} request */
function legendOf({ args }) {
  const shares = SHARES.filter(([share]) => share !== 'timers' || args.timers).map(([share, words]) => {
    const item = element('span', 'share', element('b', '', duration(args[share] ?? 0)), ` ${words}`);
    item.dataset.share = share;
    return item;
  });
  const { queued = 0 } = args;
  if (queued < NOTICEABLE) return shares;
  return [...shares, element('span', '', `after at least ${duration(queued)} in the socket`)];
}

class RequestBanner {
  /** @type {Request | undefined} */
  #request;

  /**
   * @param {(index: number) => void} go
   * @param {() => void} leave
   */
  constructor(go, leave) {
    find('#answer').onclick = () => go(this.#request?.last ?? 0);
    find('#all-steps').onclick = leave;
  }

  /** @param {Moment} moment */
  show({ tour: { request } }) {
    if (request === this.#request) return;
    this.#request = request;
    find('#request').hidden = !request;
    if (!request) return;
    const whole = request.args.duration ?? 0;
    const name = element('span', 'name', request.label);
    find('#request h2').replaceChildren(name, statusOf(request), element('span', '', duration(whole)));
    find('#shares').replaceChildren(timeBar(request, whole), element('p', '', ...legendOf(request)));
    find('#answer').textContent = request.args.status ? 'Go to its answer' : 'Go to its last step';
    find('#request').scrollIntoView({ block: 'nearest' });
  }
}

module.exports = { RequestBanner };
