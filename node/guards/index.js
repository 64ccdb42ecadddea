'use strict';
// The feature behind the guards' flags of `rondo run`. The loop's own guards do most of the work,
// and ask this thread's JavaScript through the addon.

/**
 * @typedef {object} Addon
 * @property {(name?: string, lister?: () => import('./why_alive.js').Reason[]) => void} becomeEngine
 * @property {(marks: object) => void} followRequests
 * @property {(name: string, text: string) => void} recordError
 * @property {() => void} saveCrash
 * @property {(value: object) => void} setContinuationData
 * @property {(script?: string) => void} watch
 * @property {(guard: string, words: string, fields: string) => void} report
 * @property {(place?: string) => void} setNextPlace
 * @property {() => number} turn
 */

/** @param {Addon} addon */
function start(addon) {
  const { threadId } = require('node:worker_threads');
  const { env } = process;
  const maxTicks = Number(env.RONDO_MAX_TICKS);
  if (maxTicks >= 1) require('./tick_limit.js').start(addon, maxTicks);
  if (env.RONDO_WHY_EXIT) require('./why_exit.js').start(addon);
  const lists = env.RONDO_WHY_ALIVE_SIGNAL || env.RONDO_WHY_ALIVE_FILE;
  const lister = lists ? require('./why_alive.js').start(addon) : undefined;
  addon.becomeEngine(threadId ? `worker ${threadId}` : undefined, lister);
  if (env.RONDO_RECORD) require('./crash.js').start(addon);
  if (!env.RONDO_WARN_BLOCKED_NS && !env.RONDO_RECORD) return;
  addon.watch(process.argv[1]);
  require('./requests.js').start(addon);
}

module.exports = { start };
