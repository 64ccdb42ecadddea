// What a child writes to two pipes is taken to be read in the order it was written.
const assert = require('node:assert');
const { spawn } = require('node:child_process');

const child = spawn('sh', ['-c', 'echo compiling; ls / >/dev/null; echo failed >&2']);
let log = '';
child.stdout.on('data', (chunk) => (log += chunk));
child.stderr.on('data', (chunk) => (log += chunk));
child.on('close', () => assert.strictEqual(log, 'compiling\nfailed\n'));
