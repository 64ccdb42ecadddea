'use strict';
// Reads the page's trace (docs/tracing.md) into tracks.

/** @import { Track } from './track.js' */
/** @import { Args, Handler, Shape } from './unpack.js' */

/**
 * @typedef {{ command: string[], exit?: Args, sources: Record<string, string>, leftOut: string[],
 *   recorded?: { text?: string }, tracks: Track[] }} Trace `recorded` marks a flight recording.
 */

const { TrackBuilder } = require('./track_builder.js');
const { unpack } = require('./unpack.js');
const { baseName } = require('./words.js');

/**
 * What tells tracks apart comes first, since a menu cuts off the end.
 * @param {Shape} shape of any of its events
 * @param {Args} [thread]
 * @param {Args} [process]
 */
function trackName({ pid, tid }, thread = {}, process = {}) {
  const { name = 'loop', worker, file } = thread;
  if (name === 'main') return `${process.name ?? 'process'} (process ${pid})`;
  const words = [name, worker && `“${worker}”`, file && baseName(file)].filter(Boolean);
  return `${words.join(' ')} (thread ${tid} of ${pid})`;
}

/**
 * @param {string} packed
 * @returns {Promise<Trace>}
 */
async function readTrace(packed) {
  /** @type {Map<string, [TrackBuilder, Shape]>} */
  const builders = new Map();
  /** By pid, or by pid and tid. @type {Map<string, Args>} */
  const names = new Map();

  /**
   * @param {Shape} shape
   * @returns {Handler}
   */
  function handlerFor(shape) {
    const key = `${shape.pid} ${shape.tid}`;
    if (shape.ph === 'M') {
      if (shape.name === 'process_name') names.set(`${shape.pid}`, shape.args);
      if (shape.name === 'thread_name') names.set(key, shape.args);
      return () => {};
    }
    const entry = builders.get(key) ?? [new TrackBuilder(), shape];
    builders.set(key, entry);
    return entry[0].handlerFor(shape);
  }

  const about = await unpack(packed, handlerFor);
  const tracks = [...builders].map(([key, [builder, shape]]) => {
    const track = builder.finish();
    track.name = trackName(shape, names.get(key), names.get(`${shape.pid}`));
    track.isWorker = names.get(key)?.name === 'worker';
    return track;
  });
  return { command: [], sources: {}, leftOut: [], ...about, tracks };
}

module.exports = { readTrace };
