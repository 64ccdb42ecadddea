'use strict';
// A step or a request as a row of a list.

/** @import { Request, Sort, Step } from './track.js' */

const { element } = require('./dom.js');
const { QUEUES } = require('./places.js');
const { duration, fileAndLine, isInPackage } = require('./words.js');

/** What a request's time is divided into. */
const SHARES = /** @type {const} */ ([
  ['running', 'running'],
  ['io', 'waiting for I/O'],
  ['timers', 'waiting for timers'],
  ['loop', 'waiting for the loop'],
]);

/** @param {Sort} callback */
function nameAndLine({ label, site, args }) {
  const line = site && args.kind !== 'main' ? ` ${fileAndLine(site)}` : '';
  const name = element('span', 'name', label, element('span', 'line', line));
  name.title = site ? `${label}, ${site.file}:${site.line}` : label;
  return name;
}

/** @param {Step} step */
function stepRow(step) {
  const queued = QUEUES.includes(step.place);
  const row = element(
    'div',
    '',
    nameAndLine(step),
    element('span', 'place-name', queued ? step.place.slice(0, -1) : step.phase),
    element('span', 'time', step.type === 'end' ? '' : duration(step.slept ?? step.end - step.start)),
  );
  row.dataset.place = step.place;
  row.classList.toggle('nested', queued);
  row.classList.toggle('quiet', Boolean(step.args.internal) || step.type === 'wait' || isInPackage(step.site));
  return row;
}

/**
 * A bar of the request's shares.
 * @param {Request} request
 * @param {number} whole the time that the full width stands for
 */
function timeBar({ args }, whole) {
  const parts = SHARES.map(([share]) => {
    const part = element('span', '');
    part.dataset.share = share;
    part.style.width = `${(100 * (args[share] ?? 0)) / whole}%`;
    return part;
  });
  return element('div', 'bar', ...parts);
}

/** @param {Request} request */
function statusOf({ args: { status } }) {
  return element('span', status && status < 400 ? 'status' : 'status failed', String(status ?? 'no answer'));
}

/**
 * @param {Request} request
 * @param {number} longest of all requests' durations
 */
function requestRow(request, longest) {
  const name = element('span', 'name', request.label);
  name.title = request.label;
  const time = element('span', 'time', duration(request.args.duration ?? 0));
  return element('div', '', name, statusOf(request), time, timeBar(request, longest));
}

module.exports = { SHARES, nameAndLine, requestRow, statusOf, stepRow, timeBar };
