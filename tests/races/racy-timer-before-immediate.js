// A timeout of 0 is taken to run before an immediate, as it does when start-up is slow.
const assert = require('node:assert');

const steps = [];
setTimeout(() => steps.push('configure'), 0);
setImmediate(() => steps.push('start'));
require('node:https');

process.on('exit', () => assert.deepStrictEqual(steps, ['configure', 'start']));
