'use strict';
// Tells the flight recorder of each error that nothing has caught, and has it save if the process
// ends for it. An error's message may hold a payload, so only its class and its frames are told.

const { isNativeError } = require('node:util').types;
const { isMainThread } = require('node:worker_threads');
const { mapText } = require('../shared/source_maps.js');

/** How long a listener for 'uncaughtException' may take to shut the service down. */
const SHUTDOWN_MS = 30_000;

const FRAME = /^ {4}at (async )?(.* \()?((\/|file:|node:|\[eval\]).*:\d+:\d+|<anonymous>)\)?$/gm;

/** @param {unknown} error */
function textOf(error) {
  // A worker's error is rebuilt in its parent, as a plain object.
  if (!isNativeError(error) && !(error instanceof Error)) return 'A value that is no Error';
  try {
    const { stack = '', message } = error;
    const name = Object.getPrototypeOf(error).constructor.name;
    const messageEnd = stack.includes(message) ? stack.lastIndexOf(`: ${message}\n`) + message.length : 0;
    const frames = stack.slice(Math.max(messageEnd, 0)).match(FRAME) ?? [];
    return mapText([name, ...frames].join('\n'));
  } catch {
    return 'Error';
  }
}

/** @param {import('./index.js').Addon} addon */
function start(addon) {
  const { uptime } = process;
  /** @type {(error: unknown, fromPromise: boolean) => boolean} Node looks this up for each error. */
  const handle = Reflect.get(process, '_fatalException');
  let lastError = 0;
  let isHandling = false;
  // A worker's error goes on to its parent, which may handle it.
  const saveCrash = () => isMainThread && addon.saveCrash();

  /** @param {number} code */
  function onExit(code) {
    if (isHandling || (code && (uptime() - lastError) * 1000 < SHUTDOWN_MS)) saveCrash();
  }

  Reflect.set(process, '_fatalException', /** @type {typeof handle} */ (error, fromPromise) => {
    addon.recordError(fromPromise ? 'unhandledRejection' : 'uncaughtException', textOf(error));
    if (!lastError) process.prependListener('exit', onExit);
    lastError = uptime();
    isHandling = true;
    let goesOn = false;
    try {
      return (goesOn = handle.call(process, error, fromPromise));
    } finally {
      isHandling = false;
      // A listener that throws ends the process without an 'exit'.
      if (!goesOn && !Reflect.get(process, '_exiting')) saveCrash();
    }
  });
}

module.exports = { start };
