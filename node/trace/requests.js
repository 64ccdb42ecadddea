'use strict';
// The requests that an HTTP server answers. What a callback does for which request is worked out
// when the recording is read.

const { subscribe } = require('node:diagnostics_channel');
const { Socket } = require('node:net');
const { makeNote } = require('../shared/note.js');
const { intercept } = require('./follow.js');
const recorder = require('./recorder.js');

/** @typedef {{request: import('node:http').IncomingMessage, response: import('node:http').ServerResponse}} Exchange */

/** On a response, its request's id. @type {ReturnType<typeof makeNote<number>>} */
const ids = makeNote();

/** @param {unknown} message */
function onRequest(message) {
  if (!recorder.state.recording) return;
  const { request, response } = /** @type {Exchange} */ (message);
  // A query string may hold a secret.
  const { method = '', url = '' } = request;
  const query = url.indexOf('?');
  ids.set(response, recorder.request(method, query < 0 ? url : url.slice(0, query)));
}

/** @param {unknown} message */
function onFinish(message) {
  const { response } = /** @type {Exchange} */ (message);
  const id = ids.get(response);
  if (id) recorder.response(id, response.statusCode);
}

/** @type {Parameters<typeof intercept>[2]} */
function prepareDestroy(_args, _above, socket) {
  const response = socket?._httpMessage;
  const id = response && ids.get(response);
  if (id) recorder.response(id, response.writableEnded ? response.statusCode : 0);
}

function start() {
  subscribe('http.server.request.start', onRequest);
  subscribe('http.server.response.finish', onFinish);
  intercept(Socket.prototype, '_destroy', prepareDestroy);
}

module.exports = { start };
