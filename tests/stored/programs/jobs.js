'use strict';
// The start of a job, its result, and a result in the very first poll.
const fs = require('node:fs');
require('../../races/scratch')();

fs.mkdir('made', () => console.log('mkdir'));
fs.stat('made', (error) => console.log(error ? 'missing' : 'there'));
setImmediate(() => console.log('immediate'));
setTimeout(() => console.log('timer'), 5);
