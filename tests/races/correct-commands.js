// Commands with honest timeouts, one that is killed, and one whose timeout is meant to fire.
const { exec, execFile, execSync, spawn } = require('node:child_process');
const { once } = require('node:events');
const { text } = require('node:stream/consumers');
const { promisify } = require('node:util');

async function main() {
  const results = await Promise.all([
    promisify(execFile)('echo', ['a'], { timeout: 1000 }),
    promisify(exec)('sleep 0.1; echo b | tr b c', { timeout: 2000 }),
  ]);
  console.log(results.map(({ stdout }) => stdout));

  const sleeper = spawn('sleep', ['30']);
  setTimeout(() => sleeper.kill(), 50);
  console.log(await once(sleeper, 'close'));

  const cat = spawn('cat');
  cat.stdin.end('x'.repeat(300_000));
  console.log((await text(cat.stdout)).length, String(execSync('echo d', { timeout: 1000 })));

  await promisify(execFile)('sleep', ['5'], { timeout: 100 }).catch(({ signal }) => console.log(signal));
}
main();
