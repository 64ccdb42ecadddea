'use strict';
// Holds the reader's position in the trace, and has every part of the page show it.

/** @import { Position } from './address.js' */
/** @import { Moment } from './tour.js' */
/** @import { Trace } from './trace.js' */

const { readAddress, writeAddress } = require('./address.js');
const { Chooser } = require('./chooser.js');
const { Controls } = require('./controls.js');
const { element, find, link } = require('./dom.js');
const { Lists } = require('./lists.js');
const { openingOf } = require('./opening.js');
const { Output } = require('./output.js');
const { RequestBanner } = require('./request_banner.js');
const { Ring } = require('./ring.js');
const { Samples } = require('./samples.js');
const { Source } = require('./source.js');
const { Story } = require('./story.js');
const { Timeline } = require('./timeline.js');
const { Folding, Tour, countFolded } = require('./tour.js');
const { readTrace } = require('./trace.js');
const { count, headline, shorten } = require('./words.js');

const MOST_FAILURES = 3;

const trackChoice = /** @type {HTMLSelectElement} */ (find('#track'));
const internalsChoice = /** @type {HTMLInputElement} */ (find('#internals'));

/** @param {Trace} trace */
function introduce({ command, leftOut, recorded, tracks }) {
  const words = command.join(' ');
  document.title = `${shorten(words, 80)} · rondo`;
  find('#command').textContent = find('#command').title = words;
  const notices = tracks.length || leftOut.length ? leftOut : ['The command never started a loop.'];
  // The rest of that text is about the longest callback, whose own step says the same.
  if (recorded?.text) notices.unshift(recorded.text.split(/(?<=\.) /)[0], 'It holds no queues, source or output.');
  find('#notice').textContent = notices.join(' ');
  find('#notice').hidden = notices.length === 0;
  find('main').classList.toggle('flight', recorded !== undefined);
  for (const { name } of tracks) trackChoice.append(element('option', '', shorten(name, 120)));
  find('#track-choice').hidden = tracks.length < 2;
  find('#loading').remove();
  find('main').hidden = tracks.length === 0;
}

/**
 * An error that ended a track is what the reader has most likely come for.
 * @param {Trace} trace
 * @param {(change: Partial<Position>) => void} move
 */
function listFailures({ tracks }, move) {
  const fatal = tracks.flatMap(({ failures, name }, track) =>
    failures.filter(({ handled }) => !handled).map(({ step, text }) => {
      const error = link(shorten(headline(text), 200), () => move({ track, step, request: 0 }));
      return element('p', '', `${tracks.length > 1 ? shorten(name, 80) : 'The program'} ended with `, error);
    }),
  );
  find('#failures').replaceChildren(...fatal.slice(0, MOST_FAILURES));
  find('#failures').hidden = fatal.length === 0;
}

/**
 * The last tour is kept if it will do, since making one takes a pass over the track.
 * @param {Trace} trace
 * @param {Position} position
 * @param {Tour} [last]
 */
function tourFor({ tracks }, { track: index, request: id, internals }, last) {
  const track = tracks[index] ?? tracks[0];
  const request = track.requests.get(id);
  if (last?.track !== track || last.folding.internals !== internals)
    return new Tour(new Folding(track, internals), request);
  return last.request === request ? last : new Tour(last.folding, request);
}

/** @param {Trace} trace */
function present(trace) {
  /** @type {Moment} */
  let moment;
  let position = readAddress();
  const chooser = new Chooser(go);
  const timeline = new Timeline(go);
  const source = new Source(trace);
  const parts = [
    new RequestBanner(go, () => move({ request: 0 })),
    new Story(trace, { go, chooser, reveal: (site) => source.reveal(site), follow: (id) => move({ request: id }) }),
    new Samples(),
    new Ring(go, chooser),
    new Controls(go, () => moment, timeline),
    timeline,
    source,
    new Output(go),
    new Lists(go, ({ id, first }) => move({ request: id, step: first })),
  ];

  /** @param {Partial<Position>} change */
  function move(change) {
    const tour = tourFor(trace, { ...position, ...change }, moment?.tour);
    if (tour.track !== moment?.tour.track) {
      const folded = countFolded(tour.track);
      find('#internals-choice').hidden = folded === 0;
      find('#internals-label').textContent = `Show ${count(folded, 'internal callback')}`;
    }
    moment = tour.at(change.step ?? position.step);
    position = {
      track: trace.tracks.indexOf(tour.track),
      step: moment.step.index,
      request: tour.request?.id ?? 0,
      internals: tour.folding.internals,
    };
    showChoices();
    writeAddress(position);
    for (const part of parts) part.show(moment);
  }

  /**
   * Whatever hides the step gives way.
   * @param {number} step
   */
  function go(step) {
    const { tour } = moment;
    if (tour.has(step)) return move({ step });
    const { request } = tour.track.steps;
    const internals = position.internals || tour.folding.hides(step);
    move({ step, internals, request: request[step] === position.request ? position.request : 0 });
  }

  function showChoices() {
    trackChoice.selectedIndex = position.track;
    internalsChoice.checked = position.internals;
  }

  trackChoice.onchange = () => move({ track: trackChoice.selectedIndex, step: 0, request: 0 });
  internalsChoice.onchange = () => move({ internals: internalsChoice.checked });
  addEventListener('hashchange', () => move(readAddress()));
  addEventListener('pageshow', showChoices);
  if (trace.recorded) {
    /** @type {HTMLSelectElement} */ (find('#axis')).value = 'time';
    timeline.scale(true);
  }
  listFailures(trace, move);
  move(location.hash ? {} : openingOf(trace));
}

readTrace(find('#trace').textContent ?? '').then(
  (trace) => {
    find('#trace').remove();
    introduce(trace);
    if (trace.tracks.length) present(trace);
  },
  (error) => (find('#loading').textContent = `The trace in this page cannot be read: ${error}`),
);
