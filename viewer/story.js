'use strict';
// Tells the step in words: its name, why it runs now, and its figures.

/** @import { Site, Step, Trace } from './trace.js' */
/** @import { Moment } from './tour.js' */

const { element, find } = require('./dom.js');
const { explain } = require('./explain.js');
const { QUEUES } = require('./places.js');
const { duration, fileAndLine, number } = require('./words.js');

/**
 * @param {string} id
 * @param {string} text
 * @param {() => void} action
 */
function link(id, text, action) {
  const button = element('button', 'link', text);
  button.id = id;
  button.onclick = action;
  return button;
}

/** @param {Step} step */
function whereOf({ place, phase }) {
  if (!QUEUES.includes(place)) return phase;
  return `${place.slice(0, -1)} ${phase === 'main' ? 'after' : 'in'} ${phase}`;
}

/** @param {Step} step */
function figuresOf({ type, turn, phase, start, end, args }) {
  const inTurn = turn > 0 && phase !== 'exit' && phase !== 'main';
  const figures = [`${inTurn ? `turn ${number(turn)}, ` : ''}at ${duration(start)}`];
  if (args.waited !== undefined) figures.push(`waited ${duration(args.waited)}`);
  if (type === 'callback' && args.id !== undefined)
    figures.push(`ran ${duration(end - start)}${args.unfinished ? ', never returned' : ''}`);
  return figures.map((text) => element('span', '', text));
}

class Story {
  #trace;
  #go;
  #reveal;

  /**
   * @param {Trace} trace
   * @param {(step: Step) => void} go
   * @param {(site: Site) => void} reveal shows a line of source
   */
  constructor(trace, go, reveal) {
    this.#trace = trace;
    this.#go = go;
    this.#reveal = reveal;
  }

  /** @param {Moment} moment */
  show(moment) {
    const { step, cause } = moment;
    const { site } = step;
    find('#story').dataset.place = step.place;
    find('#where').textContent = whereOf(step);
    find('#title').textContent = step.internal ? `${step.label} (Node's own)` : step.label;
    find('#sentence').textContent = explain(moment, this.#trace);

    const origin = element('span', '', 'scheduled');
    if (cause) {
      const jump = link('cause', cause.label, () => this.#go(cause));
      origin.append(cause === step.parent ? ' by ' : ' through Node by ', jump);
    }
    if (site && step.args.kind !== 'main')
      origin.append(' at ', link('site', fileAndLine(site), () => this.#reveal(site)));
    find('#facts').replaceChildren(...figuresOf(step));
    if (origin.childElementCount) find('#facts').append(origin);
  }
}

module.exports = { Story };
