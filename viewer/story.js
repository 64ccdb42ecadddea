'use strict';
// Tells the step in words: its name, why it runs now, its figures, and where it leads.

/** @import { Chooser } from './chooser.js' */
/** @import { Moment } from './tour.js' */
/** @import { Trace } from './trace.js' */
/** @import { Site, Step } from './track.js' */

/**
 * @typedef {object} Moves
 * @property {(index: number) => void} go
 * @property {(site: Site) => void} reveal shows a line of source
 * @property {(request: number) => void} follow shows the steps of a request alone
 * @property {Chooser} chooser
 */

const { element, find, link } = require('./dom.js');
const { explain } = require('./explain.js');
const { QUEUES } = require('./places.js');
const { duration, fileAndLine, number, packageOf, shorten, siteOf } = require('./words.js');

const NAMED_SEQUELS = 3;

/** @param {Step} step */
function whereOf({ place, phase }) {
  if (!QUEUES.includes(place)) return phase;
  return `${place.slice(0, -1)} ${phase === 'main' ? 'after' : 'in'} ${phase}`;
}

/**
 * @param {Step} step
 * @param {Trace} trace
 */
function figuresOf({ index, type, turn, phase, start, end, waited, awaited, request, args }, { recorded }) {
  const unfinished = recorded ? ', and was still running' : ', never returned';
  const inTurn = turn > 0 && phase !== 'exit' && phase !== 'main';
  const figures = [`${inTurn ? `turn ${number(turn)}, ` : ''}at ${duration(start)}`];
  if (args.waitedFor) figures.push(`awaited ${duration(awaited)}, the last ${duration(waited)} in the queue`);
  else if (waited >= 0) figures.push(`waited ${duration(waited)}`);
  if (type === 'callback' && args.kind)
    figures.push(`ran ${duration(end - start)}${args.unfinished ? unfinished : ''}`);
  if (request?.last === index && request.args.status) figures.push(`answers with ${request.args.status}`);
  return figures.map((text) => element('span', '', text));
}

/**
 * The errors that nothing caught in this step, or at the end the one that led to it.
 * @param {Moment} moment
 */
function failuresOf({ step, tour: { track } }) {
  return track.failures.filter((it) => it.step === step.index || (step.type === 'end' && !it.handled));
}

class Story {
  #trace;
  #moves;

  /**
   * @param {Trace} trace
   * @param {Moves} moves
   */
  constructor(trace, moves) {
    this.#trace = trace;
    this.#moves = moves;
  }

  /** @param {Moment} moment */
  show(moment) {
    const { step } = moment;
    const { request } = step;
    find('#story').dataset.place = step.place;
    find('#where').textContent = whereOf(step);
    find('#title').textContent = step.args.internal ? `${step.label} (Node's own)` : step.label;
    find('#sentence').textContent = explain(moment, this.#trace);
    find('#facts').replaceChildren(...figuresOf(step, this.#trace), ...this.#origin(moment));
    find('#sequels').replaceChildren(...this.#sequels(moment));

    const follow = find('#follow');
    follow.hidden = !request || request === moment.tour.request;
    follow.textContent = request ? `Follow ${request.label}` : '';
    follow.onclick = () => this.#moves.follow(request?.id ?? 0);

    const errors = failuresOf(moment).map(({ text, handled }) =>
      handled ? `Passed to the process's listener: ${text}` : text,
    );
    find('#error').hidden = errors.length === 0;
    find('#error').textContent = errors.join('\n\n');
  }

  /** @param {Moment} moment */
  #origin({ step, cause, tour }) {
    const { go, reveal } = this.#moves;
    const { site, settler } = step;
    const origin = element('span', '', 'scheduled');
    if (cause)
      origin.append(cause.index === step.parent ? ' by ' : ' through Node by ', link(cause.label, () => go(cause.index), 'cause'));
    if (site && step.args.kind !== 'main') origin.append(' at ', link(fileAndLine(site), () => reveal(site), 'site'));
    const inner = step.args.projectAt && siteOf(step.args.at);
    if (inner) origin.append(' via ', link(packageOf(inner), () => reveal(inner), 'package-site'));
    const parts = origin.childElementCount ? [origin] : [];
    if (settler >= 0 && !tour.folding.hides(settler))
      parts.push(element('span', '', 'woken by ', link(tour.track.step(settler).label, () => go(settler), 'settler')));
    return parts;
  }

  /** @param {Moment} moment */
  #sequels({ sequels, tour: { track } }) {
    if (sequels.length === 0) return [];
    const links = sequels.slice(0, NAMED_SEQUELS).map((index) => {
      const { label, site } = track.step(index);
      return link(`${shorten(label, 30)}${site ? ` :${site.line}` : ''}`, () => this.#moves.go(index));
    });
    const more = sequels.length - links.length;
    if (more > 0)
      links.push(this.#moves.chooser.button(more, 'This step leads to', track, () => [sequels.length, (rank) => sequels[rank]]));
    return [element('span', '', 'leads to'), ...links];
  }
}

module.exports = { Story };
