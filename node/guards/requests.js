'use strict';
// Marks the code that serves an HTTP request, so that a sample can name it (request.c). This runs
// in production, so it turns on no async hook.
//
// V8 carries one value from each `await` or `then` to its reaction, at no cost. From Node 24 on,
// AsyncLocalStorage is built on that value, and Node carries it to timers and I/O too. Before, the
// value is unused, and the request itself is put there. A timer or an operation is then known by
// the async id of the request's callback that began it.

const { AsyncLocalStorage, AsyncResource, executionAsyncId } = require('node:async_hooks');
const { subscribe } = require('node:diagnostics_channel');
const { makeNote } = require('../shared/note.js');

/**
 * @typedef {{method: string, url: string, isOver: boolean}} Request
 * @typedef {{request: Request, id: number, earlierIds: number}} Callback Of a request. A connection's
 * callbacks all have one id, and what has an id up to `earlierIds` was begun by an earlier request.
 * @typedef {{request: import('node:http').IncomingMessage}} Message
 */

const KEPT_CALLBACKS = 1024;

/** @type {ReturnType<typeof makeNote<Request>>} */
const requests = makeNote();

/**
 * @param {import('./index.js').Addon} addon
 * @returns {(request: Request) => void}
 */
function byStorage(addon) {
  const storage = new AsyncLocalStorage();
  addon.followRequests(storage);
  return (request) => storage.enterWith(request);
}

/**
 * @param {import('./index.js').Addon} addon
 * @returns {(request: Request) => void}
 */
function byContinuation(addon) {
  /** @type {(Callback | undefined)[]} By id. */
  const callbacks = new Array(KEPT_CALLBACKS).fill(undefined);
  const resolved = Promise.resolve();
  const { then } = Promise.prototype;
  const options = { requireManualDestroy: true };
  addon.followRequests(callbacks);
  return (request) => {
    const id = executionAsyncId();
    const earlierIds = new AsyncResource('RONDO', options).emitDestroy().asyncId();
    callbacks[id % KEPT_CALLBACKS] = { request, id, earlierIds };
    addon.setContinuationData(request);
    // V8 clears the value after each reaction, and so before the loop's next callback.
    then.call(resolved);
  };
}

/** @param {import('./index.js').Addon} addon */
function start(addon) {
  const storageUsesHooks = '_enable' in AsyncLocalStorage.prototype;
  const enter = (storageUsesHooks ? byContinuation : byStorage)(addon);

  /** @this {object} */
  function enterAgain() {
    const request = requests.get(this);
    if (request) enter(request);
  }

  subscribe('http.server.request.start', (message) => {
    const { request: incoming } = /** @type {Message} */ (message);
    const request = { method: incoming.method ?? '', url: incoming.url ?? '', isOver: false };
    requests.set(incoming, request);
    enter(request);
    // A body may arrive in later callbacks of the connection, to which nothing is carried.
    if (request.method !== 'GET') incoming.on('end', enterAgain);
  });
  subscribe('http.server.response.finish', (message) => {
    const request = requests.get(/** @type {Message} */ (message).request);
    if (request) request.isOver = true;
  });
}

module.exports = { start };
