// A child's 'exit' is taken to mean that all its output has been read. One SIGCHLD may bring two exits.
const assert = require('node:assert');
const { spawn } = require('node:child_process');

for (const question of ['6 * 7', '50 - 8']) {
  const child = spawn(process.execPath, ['--print', question]);
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  child.on('exit', () => assert.strictEqual(output, '42\n'));
}
