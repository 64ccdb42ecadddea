// The delays of 200 file operations do not add up to an honest timeout.
const fs = require('node:fs/promises');

async function main() {
  const signal = AbortSignal.timeout(100);
  for (let i = 0; i < 50; i++) await fs.readFile(__filename, { signal });
}
main();
