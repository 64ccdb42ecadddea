// 'close' comes after the child's exit and the end of its output.
const assert = require('node:assert');
const { spawn } = require('node:child_process');

for (const question of ['6 * 7', '50 - 8']) {
  const child = spawn(process.execPath, ['--print', question]);
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  child.on('close', () => assert.strictEqual(output, '42\n'));
}
