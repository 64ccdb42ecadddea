'use strict';
// Draws all the steps on a canvas, a lane for each phase and queue, and lets the reader scrub.

/** @import { Place } from './places.js' */
/** @import { Moment, Tour } from './tour.js' */

const { element, find } = require('./dom.js');
const { PLACES, labelOf } = require('./places.js');
const { countLeading } = require('./search.js');
const { Flag } = require('./track.js');
const { duration, number } = require('./words.js');

/** In pixels. The height of a lane is the line height of its label. */
const LANE = 14;
const THINNEST = 2;
const MARK_SPACING = 90;

class Timeline {
  #canvas = /** @type {HTMLCanvasElement} */ (find('#chart'));
  #pen = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext('2d'));
  /** The lanes without the cursor, which most steps can reuse. @type {ImageData | undefined} */
  #backdrop;
  /** @type {Moment | undefined} */
  #moment;
  /** Garbage collections have the last, if there are any. @type {(Place | 'gc')[]} */
  #lanes = [];
  /** By a place's index, its lane. @type {number[]} */
  #laneOf = [];
  #byTime = false;
  /** The part of the axis that is in view, in steps or microseconds. */
  #from = 0;
  #span = 1;
  #width = 1;

  /** @param {(index: number) => void} go */
  constructor(go) {
    const canvas = this.#canvas;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      go(this.#stepAt(event.offsetX));
    };
    canvas.onpointermove = (event) => {
      const step = this.#stepAt(event.offsetX);
      canvas.title = this.#tour.track.step(step).label;
      if (canvas.hasPointerCapture(event.pointerId)) go(step);
    };
    canvas.addEventListener('wheel', (event) => this.#wheel(event), { passive: false });
    new ResizeObserver(() => this.#view(this.#from, this.#span)).observe(canvas);
    matchMedia('(prefers-color-scheme: dark)').onchange = () => this.#view(this.#from, this.#span);
  }

  get #tour() {
    return /** @type {Moment} */ (this.#moment).tour;
  }

  /** @param {Moment} moment */
  show(moment) {
    const fresh = moment.tour !== this.#moment?.tour;
    this.#moment = moment;
    if (fresh) return this.#load(moment.tour);
    const at = this.#start(moment.position);
    if (this.#end(moment.position) <= this.#from || at >= this.#from + this.#span)
      this.#view(at - this.#span / 2, this.#span);
    else this.#draw();
  }

  /** @param {boolean} byTime or else each step is as wide as any other */
  scale(byTime) {
    this.#byTime = byTime;
    this.#view(0, Infinity);
  }

  /**
   * @param {number} factor above 1 to zoom in
   * @param {number} [around] the point of the axis that stays; by default the current step
   */
  zoom(factor, around = this.#start(this.#moment?.position ?? 0)) {
    const span = Math.max(this.#span / factor, Math.min(this.#span, 20));
    this.#view(around - ((around - this.#from) * span) / this.#span, span);
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
    const pageScrolls = document.documentElement.scrollHeight > innerHeight;
    if (pageScrolls && !sideways && !event.ctrlKey) return;
    event.preventDefault();
    if (sideways) this.#view(this.#valueAt(event.deltaX), this.#span);
    else this.zoom(2 ** (-event.deltaY / 200), this.#valueAt(event.offsetX));
  }

  /** @param {Tour} tour */
  #load({ indices, track }) {
    const used = PLACES.map(() => false);
    for (const index of indices) used[track.steps.place[index]] = true;
    this.#lanes = PLACES.filter((_, place) => used[place]);
    if (track.collections.length) this.#lanes.push('gc');
    this.#laneOf = PLACES.map((place) => this.#lanes.indexOf(place));
    const labels = this.#lanes.map((place) => {
      const label = element('div', '', place === 'gc' ? 'collections' : labelOf(place));
      label.dataset.place = place;
      return label;
    });
    find('#lanes').replaceChildren(...labels);
    this.#view(0, Infinity);
  }

  /** @param {number} position */
  #start(position) {
    return this.#byTime ? this.#tour.starts[position] : position;
  }

  /** @param {number} position */
  #end(position) {
    const { indices, track } = this.#tour;
    return this.#byTime ? track.steps.end[indices[position]] : position + 1;
  }

  /** @param {number} value */
  #x(value) {
    return ((value - this.#from) / this.#span) * this.#width;
  }

  /** @param {number} x */
  #valueAt(x) {
    return this.#from + (x / this.#width) * this.#span;
  }

  /** @param {number} value */
  #positionAt(value) {
    const begun = this.#byTime
      ? countLeading(this.#tour.starts, (start) => start <= value)
      : Math.min(Math.floor(value) + 1, this.#tour.indices.length);
    return Math.max(0, begun - 1);
  }

  /** @param {number} x */
  #stepAt(x) {
    return this.#tour.indices[this.#positionAt(this.#valueAt(x))];
  }

  /**
   * @param {number} from
   * @param {number} span
   */
  #view(from, span) {
    if (!this.#moment) return;
    const [low, high] = [this.#start(0), this.#end(this.#tour.indices.length - 1)];
    this.#span = Math.max(1, Math.min(span, high - low));
    this.#from = Math.max(low, Math.min(from, high - this.#span));
    this.#backdrop = undefined;
    this.#draw();
  }

  /** @param {number} position */
  #box(position) {
    const left = Math.min(this.#x(this.#start(position)), this.#width - THINNEST);
    const whole = this.#x(this.#end(position)) - left;
    const width = Math.max(THINNEST, whole > 6 ? whole - 2 : whole);
    const lane = this.#laneOf[this.#tour.track.steps.place[this.#tour.indices[position]]];
    return { left, width, lane, top: lane * LANE };
  }

  #draw() {
    const canvas = this.#canvas;
    if (!this.#moment || !canvas.clientWidth) return;
    if (this.#backdrop) this.#pen.putImageData(this.#backdrop, 0, 0);
    else {
      this.#width = canvas.clientWidth;
      canvas.width = canvas.clientWidth * devicePixelRatio;
      canvas.height = canvas.clientHeight * devicePixelRatio;
      this.#pen.scale(devicePixelRatio, devicePixelRatio);
      this.#drawAxis();
      this.#drawSteps();
      this.#drawCollections();
      this.#backdrop = this.#pen.getImageData(0, 0, canvas.width, canvas.height);
    }
    this.#drawCursor(this.#moment);
  }

  #drawAxis() {
    const pen = this.#pen;
    pen.fillStyle = getComputedStyle(find('#timeline')).borderColor;
    for (const lane of this.#lanes.keys()) pen.fillRect(0, (lane + 0.5) * LANE, this.#width, 1);

    const least = Math.max(1, (this.#span * MARK_SPACING) / this.#width);
    const power = 10 ** Math.floor(Math.log10(least));
    const stride = power * ([1, 2, 5].find((times) => times * power >= least) ?? 10);
    pen.font = `11px ${getComputedStyle(document.body).fontFamily}`;
    pen.fillStyle = getComputedStyle(find('#position')).color;
    for (let mark = Math.ceil(this.#from / stride) * stride; ; mark += stride) {
      const x = this.#x(this.#byTime ? mark : mark - 0.5);
      const text = this.#byTime ? timeMark(mark, stride) : number(mark);
      const half = pen.measureText(text).width / 2;
      if (x + half > this.#width) break;
      if (x - half >= 0) pen.fillText(text, x - half, this.#lanes.length * LANE + 13);
    }
  }

  /** A step that would only cover what is drawn is left out, so the width bounds the drawing. */
  #drawSteps() {
    const pen = this.#pen;
    const colours = [...find('#lanes').children].map((label) => getComputedStyle(label).color);
    const covered = this.#lanes.map(() => -Infinity);
    const last = this.#positionAt(this.#from + this.#span);
    for (let position = this.#positionAt(this.#from); position <= last; position++) {
      const { left, width, lane, top } = this.#box(position);
      if (left + width < covered[lane] + 1) continue;
      covered[lane] = left + width;
      const flags = this.#tour.track.steps.flags[this.#tour.indices[position]];
      pen.globalAlpha = flags & Flag.WAIT ? 0.3 : flags & Flag.INTERNAL ? 0.55 : 1;
      pen.fillStyle = colours[lane];
      pen.fillRect(left, top + 3, width, LANE - 5);
    }
    pen.globalAlpha = 1;
  }

  /** By step, a collection is drawn under the step that it fell into. */
  #drawCollections() {
    const { starts, track } = this.#tour;
    this.#pen.fillStyle = getComputedStyle(find('#lanes').lastElementChild ?? document.body).color;
    for (const { start, end } of track.collections) {
      const box = this.#byTime
        ? { left: this.#x(start), width: Math.max(1, this.#x(end) - this.#x(start)) }
        : this.#box(Math.max(0, countLeading(starts, (time) => time <= start) - 1));
      this.#pen.fillRect(box.left, (this.#lanes.length - 1) * LANE + 3, box.width, LANE - 5);
    }
  }

  /**
   * Marks the current step, and the way to it from the step that scheduled it.
   * @param {Moment} moment
   */
  #drawCursor({ position, cause, tour }) {
    const pen = this.#pen;
    const { left, width, top } = this.#box(position);
    pen.fillStyle = pen.strokeStyle = getComputedStyle(document.body).color;
    pen.globalAlpha = 0.12;
    pen.fillRect(left, 0, width, this.#lanes.length * LANE);
    pen.globalAlpha = 1;
    pen.lineWidth = 1.5;
    pen.strokeRect(left, top + 2, width, LANE - 3);
    if (!cause || !tour.has(cause.index)) return;
    const source = this.#box(tour.positionOf(cause.index));
    const [x, y] = [Math.max(-10, source.left + source.width / 2), source.top + (LANE + 1) / 2];
    const level = top + (LANE + 1) / 2;
    pen.beginPath();
    pen.arc(x, y, 2.5, 0, 2 * Math.PI);
    pen.fill();
    pen.beginPath();
    pen.moveTo(x, y);
    pen.bezierCurveTo((x + left) / 2, y, (x + left) / 2, level, left, level);
    pen.stroke();
  }
}

/**
 * Exact, unlike a duration, since marks may lie close together late in a long run.
 * @param {number} microseconds
 * @param {number} stride
 */
function timeMark(microseconds, stride) {
  return stride < 1e6 ? `${number(microseconds / 1e3)} ms` : duration(microseconds);
}

module.exports = { Timeline };
