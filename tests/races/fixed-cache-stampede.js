// The cache holds the promise, so a second caller joins the load that is under way.
const assert = require('node:assert');
const fs = require('node:fs/promises');
const { setTimeout: sleep } = require('node:timers/promises');
require('./scratch')({ 'user.json': '{"name": "a"}' });

const cache = new Map();
const load = async (name) => JSON.parse(await fs.readFile(name, 'utf8'));

async function get(name) {
  if (!cache.has(name)) cache.set(name, load(name));
  return cache.get(name);
}

Promise.all([get('user.json'), sleep(20).then(() => get('user.json'))]).then(([first, second]) => {
  assert.strictEqual(first, second);
});
