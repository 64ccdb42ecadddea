'use strict';
// The feature behind `rondo trace`. It only looks on: it queues nothing and does not keep the loop
// alive, so the order of the program's callbacks stays Node's own.

const recorder = require('./trace_recorder.js');

/** @param {recorder.Addon} addon */
function start(addon) {
  if (!recorder.open(addon)) return;
  const output = require('./trace_output.js');
  const functions = require('./trace_functions.js');
  const promises = require('./trace_promises.js');
  const resources = require('./trace_resources.js');
  const { endCallback } = require('./trace_waiting.js');
  output.start();
  functions.start();
  require('./trace_targets.js').start();
  const stops = [promises.start(endCallback), resources.start()];
  recorder.whenFull(() => stops.forEach((stop) => stop()));
  recorder.beginMain();
}

module.exports = { start };
