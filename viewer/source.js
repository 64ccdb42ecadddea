'use strict';
// Shows the source, and marks the line that scheduled the step and the lines that acted in it.

/** @import { Effect, Site, Step, Trace } from './trace.js' */
/** @import { Moment } from './tour.js' */

const { element, find } = require('./dom.js');
const { SlidingList } = require('./sliding_list.js');
const { tint } = require('./syntax.js');
const { baseName, number, shorten } = require('./words.js');

const LONGEST_LINE = 1000;
const MOST_FILES = 4;

/**
 * @param {Effect['what']} what
 * @param {number} times
 */
function effectNote(what, times) {
  const words = what === 'output' ? 'writes' : what === 'parked' ? 'not queued yet' : `→ ${what}`;
  const note = element('span', 'note fresh', times > 1 ? `${words} ×${number(times)}` : words);
  if (what !== 'output') note.dataset.place = what;
  return note;
}

/**
 * How often each line of a file did each thing in a step.
 * @param {Step} step
 * @param {string} file
 */
function effectsByLine(step, file) {
  /** @type {Map<number, Map<Effect['what'], number>>} */
  const lines = new Map();
  for (const { site, what } of step.effects) {
    if (site?.file !== file) continue;
    const tally = lines.get(site.line) ?? new Map();
    lines.set(site.line, tally.set(what, (tally.get(what) ?? 0) + 1));
  }
  return lines;
}

class Source {
  #list = new SlidingList(find('#lines'));
  /** @type {Map<string, string[]>} */
  #files = new Map();
  /** @type {Step | undefined} */
  #step;

  /** @param {Trace} trace */
  constructor({ sources }) {
    for (const [file, text] of Object.entries(sources))
      this.#files.set(file, text.replace(/\r?\n$/, '').split(/\r\n|[\n\r\u2028\u2029]/));
    find('#source').hidden = this.#files.size === 0;
  }

  /** @param {Moment} moment */
  show({ step, tour, position }) {
    this.#step = step;
    const [file] = this.#files.keys();
    if (file === undefined) return;
    // A step without a line of its own leaves the last one in view.
    let site;
    for (let at = position; at >= 0 && !site; at--) site = this.#siteOf(tour.steps[at]);
    this.reveal(site ?? { file, line: 1 });
  }

  /** @param {Site} site */
  reveal({ file, line }) {
    const step = /** @type {Step} */ (this.#step);
    const lines = this.#files.get(file) ?? [];
    const effects = effectsByLine(step, file);
    const scheduled = step.site?.file === file && step.args.kind !== 'main' ? step.site.line : 0;
    find('#source').dataset.place = step.place;
    find('#lines').style.setProperty('--digits', `${String(lines.length).length}ch`);
    find('#no-source').hidden = lines.length > 0;
    this.#listFiles(step, file);
    /** @param {number} index */
    const makeRow = (index) => {
      const notes = [...(effects.get(index + 1) ?? [])].map((tally) => effectNote(...tally));
      if (index + 1 === scheduled) notes.unshift(element('span', 'note running', 'scheduled here'));
      const row = element(
        'div',
        notes.length ? 'current' : '',
        element('span', 'number', String(index + 1)),
        element('span', 'text', ...tint(shorten(lines[index], LONGEST_LINE)), ...notes.reverse()),
      );
      row.role = 'listitem';
      return row;
    };
    const last = [...effects.keys()].reduce((a, b) => Math.max(a, b), line);
    this.#list.show(lines.length, makeRow, Math.min(line, lines.length) - 1, last - 1);
  }

  /**
   * The first line that is known to have run in a step, or else the one that scheduled it.
   * @param {Step} step
   */
  #siteOf(step) {
    const known = (/** @type {{ site?: Site }} */ { site }) => site && this.#files.has(site.file);
    return (step.effects.find(known) ?? [step].find(known))?.site;
  }

  /**
   * Names the file in view, and offers the others that have a mark.
   * @param {Step} step
   * @param {string} shown
   */
  #listFiles(step, shown) {
    /** @type {Map<string, Site>} */
    const others = new Map();
    for (const { site } of [step, ...step.effects])
      if (site && site.file !== shown && !others.has(site.file)) others.set(site.file, site);
    const links = [...others.values()].slice(0, MOST_FILES - 1).map((site) => {
      const link = element('button', 'link', baseName(site.file));
      link.onclick = () => this.reveal(site);
      return link;
    });
    const name = element('span', '', baseName(shown));
    name.title = shown;
    find('#files').replaceChildren(name, ...links);
  }
}

module.exports = { Source };
