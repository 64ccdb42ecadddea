'use strict';
// What the workloads for Node share: their arguments, and how they measure and serve.

const [name, , , , directory] = process.argv.slice(2);
const [count, width] = process.argv.slice(3).map(Number);

/** @param {() => Promise<unknown>} work does `count` operations */
async function measure(work) {
  const cpuBefore = process.cpuUsage();
  const start = process.hrtime.bigint();
  await work();
  const elapsed = Number(process.hrtime.bigint() - start);
  const { user, system } = process.cpuUsage(cpuBefore);
  return { operations: count, cpu: (user + system) * 1000, elapsed };
}

/**
 * Keeps `width` operations in flight. A tenth as many go first, to warm the compiler up.
 * @param {(done: () => void) => void} operation
 */
async function measureChains(operation) {
  /** @param {number} total */
  const run = (total) =>
    new Promise((resolve) => {
      let started = 0;
      let finished = 0;
      const done = () => {
        if (++finished === total) resolve(undefined);
        else if (started++ < total) operation(done);
      };
      while (started < Math.min(width, total)) {
        started++;
        operation(done);
      }
    });
  await run(Math.ceil(count / 10));
  return measure(() => run(count));
}

/**
 * Listens, and tells bench-load where.
 * @param {import('node:net').Server} server
 */
function serve(server, file = '', scheme = 'http') {
  server.listen(0, '127.0.0.1', 4096, () => {
    const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
    console.log(`${scheme}://127.0.0.1:${port}/${file}`);
  });
}

module.exports = { count, directory, measure, measureChains, name, serve, width };
