'use strict';
// Where the page opens, if its address does not say.

/** @import { Position } from './address.js' */
/** @import { Trace } from './trace.js' */
/** @import { Track } from './track.js' */

const { Flag } = require('./track.js');
const { isInPackage } = require('./words.js');

/** How many steps a loader such as tsx may take before the project's code runs. */
const LOADER_STEPS = 2000;

/**
 * @param {Track[]} tracks
 * @returns {Partial<Position>}
 */
function longestCallback(tracks) {
  let [found, longest] = [{}, 0];
  for (const [track, { steps }] of tracks.entries()) {
    for (let step = 0; step < steps.length; step++) {
      const time = steps.flags[step] & Flag.WAIT ? 0 : steps.end[step] - steps.start[step];
      if (time > longest) [found, longest] = [{ track, step }, time];
    }
  }
  return found;
}

/**
 * The first step, unless only packages act in it.
 * @param {Track} track
 */
function firstOfProject(track) {
  let hasSeenPackage = false;
  for (let step = 0; step < Math.min(track.steps.length, LOADER_STEPS); step++) {
    const sites = [track.step(step), ...track.effectsOf(step)].flatMap(({ site }) => site ?? []);
    if (sites.some((site) => !isInPackage(site))) return hasSeenPackage ? step : 0;
    hasSeenPackage ||= sites.length > 0;
  }
  return 0;
}

/**
 * @param {Trace} trace
 * @returns {Partial<Position>}
 */
function openingOf({ recorded, tracks }) {
  if (!recorded) return { step: firstOfProject(tracks[0]) };
  const crash = tracks.flatMap(({ failures }, track) => failures.filter(({ handled }) => !handled).map(({ step }) => ({ track, step })));
  return crash[0] ?? longestCallback(tracks);
}

module.exports = { openingOf };
