'use strict';
// Draws the six phases as a ring with the two queues inside, and what is waiting in each.

/** @import { Place } from './places.js' */
/** @import { Chooser } from './chooser.js' */
/** @import { Sort, Step, Waiter } from './track.js' */
/** @import { Moment } from './tour.js' */

const { element, find, shape } = require('./dom.js');
const { PHASES, PLACES, QUEUES, labelOf, placeOfPhase } = require('./places.js');
const { NAMED } = require('./queues.js');
const { duration, fileAndLine } = require('./words.js');

const OUTER = 192;
const INNER = 160;
const MIDDLE = (OUTER + INNER) / 2;
/** In degrees: a phase's share of the ring, the gap after it, and the length of its arrow head. */
const SHARE = 360 / PHASES.length;
const GAP = 2;
const HEAD = 3.5;

const HEADINGS = new Map([
  ['main', 'before the loop'],
  ['exit', 'after the loop'],
  ['parked', 'Not queued yet'],
]);

/** What an empty place says of itself: under Node, and in any other program. */
const HOLDS = {
  main: ['', ''],
  timers: ['setTimeout, setInterval', 'timers that are due'],
  pending: ['deferred I/O results', 'deferred I/O results'],
  idle: ["Node's housekeeping", 'hooks that run before poll'],
  poll: ['files, sockets, children', 'files, sockets, children'],
  check: ['setImmediate', 'immediates'],
  close: ["'close' events", 'handles that have closed'],
  ticks: ['process.nextTick. First, after each callback.', 'First, after each callback.'],
  microtasks: ['Promises, await. Next, once no tick is left.', 'Next, once no tick is left.'],
  exit: ['', ''],
  parked: ['', ''],
};

/**
 * @param {number} radius
 * @param {number} degrees clockwise from the top
 */
function point(radius, degrees) {
  const angle = (degrees * Math.PI) / 180;
  return `${radius * Math.sin(angle)} ${-radius * Math.cos(angle)}`;
}

/**
 * @param {number} radius
 * @param {number} from
 * @param {number} to
 */
const curve = (radius, from, to) =>
  `${point(radius, from)} A${radius} ${radius} 0 0 ${to > from ? 1 : 0} ${point(radius, to)}`;

/**
 * A bent arrow with the phase's name, which is upright in the lower half too.
 * @param {Place} phase
 * @param {number} index
 */
function drawArc(phase, index) {
  const from = index * SHARE + (GAP - HEAD) / 2;
  const to = from + SHARE - GAP;
  const outline = [
    `M${curve(OUTER, from, to)} L${point(MIDDLE, to + HEAD)}`,
    `L${curve(INNER, to, from)} L${point(MIDDLE, from + HEAD)} Z`,
  ].join(' ');
  const low = phase === 'idle' || phase === 'poll';
  const baseline = low ? curve(MIDDLE + 5, to + HEAD, from) : curve(MIDDLE - 5, from, to + HEAD);
  const along = { href: `#along-${phase}`, startOffset: '50%', 'text-anchor': 'middle' };
  return shape(
    'g',
    { class: 'arc', 'data-place': phase },
    shape('path', { d: outline }),
    shape('defs', {}, shape('path', { id: `along-${phase}`, d: `M${baseline}` })),
    shape('text', {}, shape('textPath', along, labelOf(phase))),
  );
}

class Ring {
  #go;
  #chooser;
  #arcs = PHASES.map(drawArc);
  #hand = shape('g', { id: 'hand' }, shape('circle', { cy: -OUTER - 5, r: 7 }));
  #angle = 0;
  /** @type {Step | undefined} */
  #shown;
  /** @type {Map<Waiter['place'], HTMLElement>} */
  #boxes = new Map();

  /**
   * @param {(index: number) => void} go
   * @param {Chooser} chooser
   */
  constructor(go, chooser) {
    this.#go = go;
    this.#chooser = chooser;
    find('#ring svg').append(...this.#arcs, this.#hand);
    for (const place of PLACES) this.#addBox(place, QUEUES.includes(place) ? '#queues' : '#stage');
    this.#addBox('parked', '#aside');
  }

  /**
   * @param {Waiter['place']} place
   * @param {string} parent
   */
  #addBox(place, parent) {
    const box = element('div', 'place');
    box.dataset.place = place;
    if (parent === '#stage') box.style.gridArea = place;
    find(parent).append(box);
    this.#boxes.set(place, box);
  }

  /** @param {Moment} moment */
  show(moment) {
    const { step } = moment;
    const phase = PHASES.indexOf(placeOfPhase(step.phase));
    for (const [index, arc] of this.#arcs.entries()) {
      arc.classList.toggle('within', index === phase);
      arc.classList.toggle('current', PHASES[index] === step.place);
    }
    this.#turnHand(step, phase);
    for (const [place, box] of this.#boxes) this.#fill(box, place, moment);
  }

  /**
   * The hand goes the way that the loop went, past the phases that had nothing to run.
   * @param {Step} step
   * @param {number} phase its index on the ring, or -1
   */
  #turnHand(step, phase) {
    const before = this.#shown ?? step;
    const target = phase < 0 ? 0 : (phase + 0.5) * SHARE;
    const ahead = (((target - this.#angle) % 360) + 360) % 360;
    const lap = ahead === 0 && phase >= 0 && step.turn !== before.turn;
    if (step.start >= before.start) this.#angle += lap ? 360 : ahead;
    else if (ahead || lap) this.#angle += ahead - 360;
    this.#hand.style.rotate = `${this.#angle}deg`;
    this.#hand.style.opacity = phase < 0 ? '0' : '1';
    this.#shown = step;
  }

  /**
   * @param {HTMLElement} box
   * @param {Waiter['place']} place
   * @param {Moment} moment
   */
  #fill(box, place, { step, tour, waiting }) {
    const current = step.place === place;
    const { total, first } = waiting[place];
    const named = first.slice(0, current ? NAMED - 1 : NAMED);
    const chips = named.map((waiter) =>
      this.#chip(waiter, waiter.addedBy === step.index ? 'fresh' : '', waiter.runs),
    );
    if (current) chips.unshift(this.#chip(step, 'running', step.index));
    const heading = HEADINGS.get(place) ?? labelOf(/** @type {Place} */ (place));
    /** @type {Parameters<Chooser['button']>[3]} */
    const gather = () => {
      const all = tour.folding.queues.allIn(step.index, place);
      const { runs } = tour.track.waiters;
      return [all.length, (rank) => (runs[all[rank]] < 0 ? tour.track.waiter(all[rank]) : runs[all[rank]])];
    };
    const title = place === 'parked' ? heading : `Waiting in ${heading}`;
    const more = total > named.length ? [this.#chooser.button(total - named.length, title, tour.track, gather)] : [];
    box.classList.toggle('current', current);
    box.replaceChildren(
      element('h3', '', heading, ...more),
      element('ul', '', ...chips),
      element('p', 'holds', HOLDS[place][tour.track.node ? 0 : 1]),
    );
  }

  /**
   * @param {Sort & { delay?: number }} callback
   * @param {'running' | 'fresh' | ''} state
   * @param {number} runs
   */
  #chip({ label, site, args, delay = NaN }, state, runs) {
    const line = site && !args.internal && args.kind !== 'main' ? `:${site.line}` : '';
    const chip = element(
      runs >= 0 ? 'button' : 'span',
      `chip ${state}`,
      element('span', 'name', label),
      element('span', 'line', line),
    );
    const words = [
      label,
      site && fileAndLine(site),
      delay >= 0 && duration(delay),
      { running: 'running', fresh: 'just added', '': 'waiting' }[state],
    ];
    chip.title = words.filter(Boolean).join(', ');
    if (runs >= 0) {
      chip.ariaLabel = chip.title;
      chip.onclick = () => this.#go(runs);
    }
    return element('li', '', chip);
  }
}

module.exports = { Ring };
