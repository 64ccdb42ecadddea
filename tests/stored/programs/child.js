'use strict';
// The start of a Node child, a reader that runs between two of its writes, and its exit.
const { spawn } = require('node:child_process');

if (process.argv[2]) {
  process.stdout.write('a');
  process.stdout.write('b');
} else {
  const child = spawn(process.execPath, [__filename, 'child']);
  child.stdout.on('data', (chunk) => console.log(String(chunk)));
  child.on('exit', () => console.log('exit'));
  setTimeout(() => console.log('timer'), 24);
}
