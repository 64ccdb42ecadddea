'use strict';
// Holds the reader's position in the trace, and has every part of the page show it.

/** @import { Step, Trace } from './trace.js' */
/** @import { Moment } from './tour.js' */

const { Controls } = require('./controls.js');
const { element, find } = require('./dom.js');
const { Output } = require('./output.js');
const { Ring } = require('./ring.js');
const { Source } = require('./source.js');
const { StepList } = require('./step_list.js');
const { Story } = require('./story.js');
const { Timeline } = require('./timeline.js');
const { Tour, isFolded } = require('./tour.js');
const { readTrace } = require('./trace.js');
const { count, shorten } = require('./words.js');

const trackChoice = /** @type {HTMLSelectElement} */ (find('#track'));
const internals = /** @type {HTMLInputElement} */ (find('#internals'));

/** @param {Trace} trace */
function introduce({ command, leftOut, tracks }) {
  const words = command.join(' ');
  document.title = `${shorten(words, 80)} · rondo`;
  find('#command').textContent = find('#command').title = words;
  const notices = tracks.length || leftOut.length ? leftOut : ['The command never started a loop.'];
  find('#notice').textContent = notices.join(' ');
  find('#notice').hidden = notices.length === 0;
  for (const { name } of tracks) trackChoice.append(element('option', '', shorten(name, 80)));
  find('#track-choice').hidden = tracks.length < 2;
  find('#loading').remove();
  find('main').hidden = tracks.length === 0;
}

/** @param {Trace} trace */
function present(trace) {
  /** @type {Moment} */
  let moment;
  const timeline = new Timeline(go);
  const source = new Source(trace);
  const parts = [
    new Story(trace, go, (site) => source.reveal(site)),
    new Ring(go),
    new Controls(go, () => moment, timeline),
    timeline,
    source,
    new Output(go),
    new StepList(go),
  ];

  /**
   * @param {Step} step
   * @param {Tour} tour
   */
  function go(step, tour = moment.tour) {
    moment = tour.at(step);
    for (const part of parts) part.show(moment);
  }

  function openTrack() {
    const track = trace.tracks[trackChoice.selectedIndex];
    const folded = track.steps.filter(isFolded).length;
    find('#internals-choice').hidden = folded === 0;
    find('#internals-label').textContent = `Show ${count(folded, 'internal callback')}`;
    go(track.steps[0], new Tour(track, internals.checked));
  }

  trackChoice.onchange = openTrack;
  internals.onchange = () => go(moment.step, new Tour(moment.tour.track, internals.checked));
  openTrack();
}

const trace = readTrace(JSON.parse(find('#trace').textContent ?? ''));
introduce(trace);
if (trace.tracks.length) present(trace);
