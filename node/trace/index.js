'use strict';
// The feature behind `rondo trace`. It only looks on: it queues nothing and does not keep the loop
// alive, so the order of the program's callbacks stays Node's own.

const recorder = require('./recorder.js');

/** @param {recorder.Addon} addon */
function start(addon) {
  if (!recorder.open(addon)) return;
  const output = require('./output.js');
  const functions = require('./functions.js');
  const promises = require('./promises.js');
  const resources = require('./resources.js');
  const { endCallback } = require('./waiting.js');
  output.start();
  functions.start();
  for (const part of ['targets', 'requests', 'errors', 'children']) require(`./${part}.js`).start();
  const stops = [promises.start(endCallback), resources.start()];
  recorder.whenFull(() => stops.forEach((stop) => stop()));
  recorder.beginMain();
}

module.exports = { start };
