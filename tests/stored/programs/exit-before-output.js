// A child's 'exit' is taken to mean that all its output has been read.
const assert = require('node:assert');
const { spawn } = require('node:child_process');

const child = spawn(process.execPath, ['--print', '6 * 7']);
let output = '';
child.stdout.on('data', (chunk) => (output += chunk));
child.on('exit', () => assert.strictEqual(output, '42\n'));
