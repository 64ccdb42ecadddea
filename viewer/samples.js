'use strict';
// Says what a long callback of a flight recording spent its time on: its sampled stacks, and the
// garbage collections that fell into it.

/** @import { Moment } from './tour.js' */
/** @import { Sample, Step, Track } from './track.js' */

const { element, find } = require('./dom.js');
const { count, duration } = require('./words.js');

/**
 * Samples with the same lines and one request are added up. The longest comes first.
 * @param {Sample[]} samples
 */
function merged(samples) {
  /** @type {Map<string, Sample>} */
  const byStack = new Map();
  for (const sample of samples) {
    const stack = sample.stack.map((frame) => frame.replace(/(:\d+):\d+(\)?)$/, '$1$2'));
    const key = [sample.request, ...stack].join('\n');
    byStack.set(key, { ...sample, stack, covers: sample.covers + (byStack.get(key)?.covers ?? 0) });
  }
  return [...byStack.values()].sort((one, other) => other.covers - one.covers);
}

/**
 * @param {number} time
 * @param {(string | Node)[]} words
 */
const heading = (time, ...words) => [element('b', '', duration(time)), ' ', ...words];

/**
 * @param {Sample} sample
 * @param {number} rank
 */
function sampleRow({ covers, stack: [top = 'an unknown place', ...callers], request }, rank) {
  const summary = element('summary', '', ...heading(covers, `in ${top}`, request ? `, for ${request}` : ''));
  const row = element('details', '', summary, element('pre', '', callers.join('\n')));
  row.toggleAttribute('open', rank === 0);
  return row;
}

/**
 * @param {Track} track
 * @param {Step} step
 */
function collectionRows({ collections }, step) {
  const within = collections.filter(({ start }) => step.start <= start && start < step.end);
  if (within.length === 0 || step.type !== 'callback') return [];
  const time = within.reduce((sum, { start, end }) => sum + end - start, 0);
  return [element('p', '', ...heading(time, `of this callback went to ${count(within.length, 'garbage collection')}`))];
}

class Samples {
  /** @param {Moment} moment */
  show({ step, tour: { track } }) {
    const rows = [...collectionRows(track, step), ...merged(track.samples.get(step.index) ?? []).map(sampleRow)];
    find('#samples').replaceChildren(...rows);
    find('#samples').hidden = rows.length === 0;
  }
}

module.exports = { Samples };
