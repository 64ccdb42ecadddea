// The next flush is scheduled when the last one has finished.
const assert = require('node:assert');
const fs = require('node:fs');
require('./scratch')();

const queue = ['a\n', 'b\n', 'c\n'];

async function flush() {
  if (queue.length === 0) return;
  await fs.promises.appendFile('events.log', queue[0]);
  queue.shift();
  setTimeout(flush, 15);
}

setTimeout(flush, 15);
process.on('beforeExit', () => assert.strictEqual(fs.readFileSync('events.log', 'utf8'), 'a\nb\nc\n'));
