// The second step is scheduled by the first.
const assert = require('node:assert');

const steps = [];
setTimeout(() => {
  steps.push('configure');
  setImmediate(() => steps.push('start'));
}, 0);
require('node:https');

process.on('exit', () => assert.deepStrictEqual(steps, ['configure', 'start']));
