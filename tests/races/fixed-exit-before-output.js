// 'close' comes after the child's exit and the end of its output.
const assert = require('node:assert');
const { spawn } = require('node:child_process');

const child = spawn(process.execPath, ['--print', '6 * 7']);
let output = '';
child.stdout.on('data', (chunk) => (output += chunk));
child.on('close', () => assert.strictEqual(output, '42\n'));
