'use strict';
// Shows the source, and marks the line that scheduled the step and the lines that acted in it.

/** @import { Trace } from './trace.js' */
/** @import { Effect, Site, Step } from './track.js' */
/** @import { Moment } from './tour.js' */

const { element, find, link } = require('./dom.js');
const { tint } = require('./syntax.js');
const { VirtualList } = require('./virtual_list.js');
const { baseName, isInPackage, number, shorten } = require('./words.js');

const LONGEST_LINE = 1000;
const MOST_FILES = 4;
/** How many steps back the line is looked for that stays in view at a step without one. */
const LOOK_BACK = 50;
const NOTES = new Map([
  ['output', 'writes'],
  ['error', 'throws'],
  ['parked', 'not queued yet'],
]);

/**
 * @param {Effect['what']} what
 * @param {number} times
 */
function effectNote(what, times) {
  const words = NOTES.get(what) ?? `→ ${what}`;
  const note = element('span', 'note fresh', times > 1 ? `${words} ×${number(times)}` : words);
  if (what !== 'output') note.dataset.place = what;
  return note;
}

/**
 * How often each line of a file did each thing in a step.
 * @param {Effect[]} effects
 * @param {string} file
 */
function effectsByLine(effects, file) {
  /** @type {Map<number, Map<Effect['what'], number>>} */
  const lines = new Map();
  for (const { site, what, times } of effects) {
    if (site?.file !== file) continue;
    const tally = lines.get(site.line) ?? new Map();
    lines.set(site.line, tally.set(what, (tally.get(what) ?? 0) + times));
  }
  return lines;
}

class Source {
  #list = new VirtualList(find('#lines'), 20);
  #sources;
  /** The lines of the files that have been shown. @type {Map<string, string[]>} */
  #lines = new Map();
  /** What is shown before any step has a line. @type {Site} */
  #opening;
  /** @type {Moment | undefined} */
  #moment;

  /** @param {Trace} trace */
  constructor({ sources }) {
    this.#sources = new Map(Object.entries(sources));
    const tops = [...this.#sources.keys()].map((file) => ({ file, line: 1 }));
    this.#opening = tops.find((site) => !isInPackage(site)) ?? tops[0];
    find('#source').hidden = tops.length === 0;
  }

  /** @param {Moment} moment */
  show(moment) {
    const { step, effects, tour, position } = moment;
    this.#moment = moment;
    if (this.#sources.size === 0) return;
    let site = this.#siteOf(step, effects);
    for (let at = position - 1; at >= Math.max(0, position - LOOK_BACK) && !site; at--)
      site = this.#siteOf(tour.step(at), tour.track.effectsOf(tour.indices[at]));
    this.#draw(site ?? this.#opening);
  }

  /**
   * For a link. On a narrow screen the pane itself is out of view.
   * @param {Site} site
   */
  reveal(site) {
    this.#draw(site);
    find('#source').scrollIntoView({ block: 'nearest' });
  }

  /** @param {string} file */
  #linesOf(file) {
    const lines = this.#lines.get(file) ?? this.#sources.get(file)?.replace(/\r?\n$/, '').split(/\r\n|[\n\r\u2028\u2029]/) ?? [];
    this.#lines.set(file, lines);
    return lines;
  }

  /** @param {Site} site */
  #draw({ file, line }) {
    const moment = /** @type {Moment} */ (this.#moment);
    const { step } = moment;
    const lines = this.#linesOf(file);
    const effects = effectsByLine(moment.effects, file);
    const scheduled = step.site?.file === file && step.args.kind !== 'main' ? step.site.line : 0;
    const origin = step.args.kind === 'await' ? 'resumes here' : 'scheduled here';
    find('#source').dataset.place = step.place;
    find('#lines').style.setProperty('--digits', `${String(lines.length).length}ch`);
    find('#no-source').hidden = lines.length > 0;
    this.#listFiles(moment, file);
    /** @param {number} index */
    const makeRow = (index) => {
      const notes = [...(effects.get(index + 1) ?? [])].map((tally) => effectNote(...tally));
      if (index + 1 === scheduled) notes.unshift(element('span', 'note running', origin));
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
   * Where a step threw, or the first line that is known to have run in it, or else the one that
   * scheduled it. The program's own files go before those of packages.
   * @param {Step} step
   * @param {Effect[]} effects
   */
  #siteOf(step, effects) {
    const errors = effects.filter(({ what }) => what === 'error');
    const resumed = step.args.kind === 'await' ? [step] : [];
    const known = [...errors, ...resumed, ...effects, step].flatMap(({ site }) => (site && this.#sources.has(site.file) ? [site] : []));
    return known.find((site) => !isInPackage(site)) ?? known.at(0);
  }

  /**
   * Names the file in view, and offers the others that have a mark.
   * @param {Moment} moment
   * @param {string} shown
   */
  #listFiles({ step, effects }, shown) {
    /** @type {Map<string, Site>} */
    const others = new Map();
    for (const { site } of [step, ...effects])
      if (site && site.file !== shown && !others.has(site.file)) others.set(site.file, site);
    const links = [...others.values()].slice(0, MOST_FILES - 1).map((site) => link(baseName(site.file), () => this.reveal(site)));
    const name = element('span', '', shown.replace(/^.*node_modules\//s, '').split('/').slice(-3).join('/'));
    name.title = shown;
    find('#files').replaceChildren(name, ...links);
  }
}

module.exports = { Source };
