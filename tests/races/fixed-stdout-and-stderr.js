// The child writes both to one pipe, which keeps their order.
const assert = require('node:assert');
const { spawn } = require('node:child_process');

const child = spawn('sh', ['-c', 'exec 2>&1; echo compiling; ls / >/dev/null; echo failed >&2']);
let log = '';
child.stdout.on('data', (chunk) => (log += chunk));
child.stderr.on('data', (chunk) => (log += chunk));
child.on('close', () => assert.strictEqual(log, 'compiling\nfailed\n'));
