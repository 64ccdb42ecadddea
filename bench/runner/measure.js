'use strict';
// Runs a row's contenders in turn, round after round.

const { execFile } = require('node:child_process');
const { commandLine } = require('./contenders');
const { standings } = require('./verdict');

/**
 * @typedef {import('./rows').Row & { group: string }} Row
 * @typedef {'cpu' | 'elapsed' | 'bytes' | 'wakeups' | 'p99' | 'slowest' | 'times'} Metric
 * @typedef {Record<Metric | 'operations', number>} Figures what a contender prints
 * @typedef {Record<string, Figures[][] | Error>} Runs by contender, round and command
 * @typedef {{ rounds: number, maxRounds: number, scale: number }} Effort
 *
 * @typedef {object} Result a row as it is saved; a lower sample is always better
 * @property {string} name
 * @property {string} group
 * @property {Metric} metric
 * @property {string} [baseline]
 * @property {import('./rows').Goal} [goal]
 * @property {Record<string, number[]>} samples one a round, or none if the contender failed
 * @property {Record<string, string>} failures
 */

/**
 * The commands that give one sample of each contender.
 * @param {import('./contenders').Setup} setup
 * @param {Row} row
 * @param {number} scale
 * @returns {Record<string, string[][]>}
 */
function rowCommands(setup, row, scale) {
  const sizes = row.growth ? [1, row.growth] : [1];
  return Object.fromEntries(
    row.contenders.map((contender) => [
      contender,
      sizes.map((size) => commandLine(setup, row, contender, scale, size)),
    ]),
  );
}

/**
 * @param {string[]} command
 * @param {number} [seconds] after which it counts as hung
 * @returns {Promise<string>} its output
 */
function execute([program, ...args], seconds = 10) {
  return new Promise((resolve, reject) => {
    execFile(program, args, { timeout: seconds * 1000, killSignal: 'SIGKILL' }, (error, stdout, stderr) => {
      if (!error) resolve(stdout.trim());
      else reject(new Error(error.killed ? `hung for ${seconds} s` : stderr.trim() || `ended with ${error.signal ?? error.code}`));
    });
  });
}

/**
 * @param {Row} row
 * @param {Figures[]} figures
 */
function sample(row, [figures, grown]) {
  const metric = row.metric ?? 'cpu';
  if (grown) return grown[metric] / Math.max(figures[metric], 1);
  if (['p99', 'slowest', 'times'].includes(metric)) return figures[metric];
  return figures[metric] / figures.operations;
}

/** @type {(row: Row, runs: Runs) => Result} */
function resultOf(row, runs) {
  /** @type {Result} */
  const result = {
    name: row.name,
    group: row.group,
    metric: row.growth ? 'times' : (row.metric ?? 'cpu'),
    baseline: row.growth ? undefined : row.contenders[0],
    goal: row.goal,
    samples: {},
    failures: {},
  };
  for (const [contender, own] of Object.entries(runs)) {
    result.samples[contender] = own instanceof Error ? [] : own.map((run) => sample(row, run));
    if (own instanceof Error) result.failures[contender] = own.message;
  }
  return result;
}

/**
 * Runs the least number of rounds, and then more for as long as a verdict is close. Each round
 * starts with another contender, so that none always follows the same one.
 * @param {Row} row
 * @param {Effort} effort
 * @param {(contender: string) => Promise<Figures[]>} runOnce
 * @returns {Promise<Runs>}
 */
async function alternate(row, { rounds, maxRounds }, runOnce) {
  const { contenders } = row;
  /** @type {Runs} */
  const runs = Object.fromEntries(contenders.map((contender) => [contender, []]));
  const isClose = () => standings(resultOf(row, runs)).some(({ close }) => close);
  /** @param {string} contender */
  async function run(contender) {
    const own = runs[contender];
    try {
      if (!(own instanceof Error)) own.push(await runOnce(contender));
    } catch (error) {
      runs[contender] = /** @type {Error} */ (error);
    }
  }
  for (let round = 0; round < rounds || (round < maxRounds && isClose()); round++) {
    const order = contenders.map((_, turn) => contenders[(round + turn) % contenders.length]);
    if (row.placement === 'together') await Promise.all(order.map(run));
    else for (const contender of order) await run(contender);
  }
  return runs;
}

/** Rows that read different figures from the same commands share their runs. */
const runsByCommands = /** @type {Map<string, Runs>} */ (new Map());

/** @type {(setup: import('./contenders').Setup, row: Row, effort: Effort) => Promise<Result>} */
async function measureRow(setup, row, effort) {
  const commands = rowCommands(setup, row, effort.scale);
  const seconds = (row.timeout ?? 30) * Math.max(effort.scale, 1);
  /** @param {string} contender */
  async function runOnce(contender) {
    const figures = [];
    for (const line of commands[contender]) figures.push(JSON.parse(await execute(line, seconds)));
    return figures;
  }
  const key = JSON.stringify(commands);
  const runs = runsByCommands.get(key) ?? (await alternate(row, effort, runOnce));
  runsByCommands.set(key, runs);
  return resultOf(row, runs);
}

/**
 * The nanoseconds that it takes just now to wake a thread on another CPU.
 * @param {import('./contenders').Setup} setup
 */
async function wakeupCost({ wakeup, data }) {
  const { elapsed, operations } = JSON.parse(await execute([wakeup, 'round-trips', '500', '1', '0', data]));
  return elapsed / operations / 2;
}

module.exports = { alternate, execute, measureRow, rowCommands, wakeupCost };
