'use strict';
// Runs a row's contenders in turn, round after round.

const { spawnSync } = require('node:child_process');
const { commandLine } = require('./contenders');

/**
 * @typedef {import('./rows').Row} Row
 * @typedef {'cpu' | 'elapsed' | 'bytes' | 'wakeups' | 'p99'} Metric
 * @typedef {Record<Metric | 'operations', number>} Figures what a contender prints
 * @typedef {Record<string, Figures[][] | Error>} Runs by contender, round and command
 *
 * @typedef {object} Result a row as it is saved; a lower sample is always better
 * @property {string} name
 * @property {string} group
 * @property {Metric | 'growth'} metric
 * @property {boolean} sockets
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
 * @returns {[contender: string, commands: string[][]][]}
 */
function rowCommands(setup, row, scale) {
  const sizes = row.growth ? [1, row.growth] : [1];
  return row.contenders.map((contender) => [
    contender,
    sizes.map((size) => commandLine(setup, row, contender, scale, size)),
  ]);
}

/**
 * @param {string[]} command
 * @param {number} [seconds] after which it counts as hung
 * @returns {string} its output
 */
function execute([program, ...args], seconds = 10) {
  const { error, status, signal, stdout, stderr } = spawnSync(program, args, {
    encoding: 'utf8',
    timeout: seconds * 1000,
    killSignal: 'SIGKILL',
  });
  if (error) throw error;
  if (status !== 0) throw new Error(stderr.trim() || `ended with ${signal ?? status}`);
  return stdout.trim();
}

/**
 * Each round starts with another contender, so that none always follows the same one.
 * @param {[string, string[][]][]} commands
 * @param {number} rounds
 * @param {number} seconds the limit for one command
 * @returns {Runs}
 */
function alternate(commands, rounds, seconds) {
  /** @type {Runs} */
  const runs = Object.fromEntries(commands.map(([contender]) => [contender, []]));
  for (let round = 0; round < rounds; round++) {
    for (let turn = 0; turn < commands.length; turn++) {
      const [contender, lines] = commands[(round + turn) % commands.length];
      const own = runs[contender];
      if (own instanceof Error) continue;
      try {
        own.push(lines.map((line) => JSON.parse(execute(line, seconds))));
      } catch (error) {
        runs[contender] = /** @type {Error} */ (error);
      }
    }
  }
  return runs;
}

/**
 * @param {Row} row
 * @param {Figures[]} figures
 */
function sample(row, [figures, grown]) {
  const metric = row.metric ?? 'cpu';
  if (grown) return grown[metric] / Math.max(figures[metric], 1);
  if (metric === 'p99') return figures.p99;
  return figures[metric] / figures.operations;
}

/** Rows that read different figures from the same commands share their runs. */
const runsByCommands = /** @type {Map<string, Runs>} */ (new Map());

/**
 * @param {import('./contenders').Setup} setup
 * @param {Row & { group: string }} row
 * @param {{ rounds: number, scale: number }} options
 * @returns {Result}
 */
function measureRow(setup, row, { rounds, scale }) {
  const commands = rowCommands(setup, row, scale);
  const key = JSON.stringify(commands);
  const runs = runsByCommands.get(key) ?? alternate(commands, rounds, 30 * Math.max(scale, 1));
  runsByCommands.set(key, runs);

  /** @type {Result} */
  const result = {
    name: row.name,
    group: row.group,
    metric: row.growth ? 'growth' : (row.metric ?? 'cpu'),
    sockets: row.load !== undefined,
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

module.exports = { execute, measureRow, rowCommands };
