// An interval starts a flush while the last one is still writing, and a line is written twice.
const assert = require('node:assert');
const fs = require('node:fs');
require('./scratch')();

const queue = ['a\n', 'b\n', 'c\n'];

async function flush() {
  if (queue.length === 0) return clearInterval(timer);
  await fs.promises.appendFile('events.log', queue[0]);
  queue.shift();
}

const timer = setInterval(flush, 15);
process.on('beforeExit', () => assert.strictEqual(fs.readFileSync('events.log', 'utf8'), 'a\nb\nc\n'));
