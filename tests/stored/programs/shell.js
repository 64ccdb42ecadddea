'use strict';
// The writes and the exit of a child that is not on rondo.
const child = require('node:child_process').spawn('sh', ['-c', 'printf a; printf b']);
child.stdout.on('data', (chunk) => console.log(String(chunk)));
child.on('exit', () => console.log('exit'));
