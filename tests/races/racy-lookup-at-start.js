// An address is looked up at start, and taken to be there once the settings have been read.
const assert = require('node:assert');
const dns = require('node:dns/promises');
const fs = require('node:fs/promises');
require('./scratch')({ 'settings.json': '{"port": 5432, "warmUp": 5}' });

let database;
dns.lookup('localhost', 4).then((found) => (database = found));

async function main() {
  const { port, warmUp } = JSON.parse(await fs.readFile('settings.json', 'utf8'));
  await new Promise((resolve) => setTimeout(resolve, warmUp));
  assert.strictEqual(`${database.address}:${port}`, '127.0.0.1:5432');
}
main();
