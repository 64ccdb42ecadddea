'use strict';
// The programs that compete, and the command line that runs a row on one of them.

const fs = require('node:fs');
const path = require('node:path');

/**
 * @typedef {import('./rows').Row} Row
 * @typedef {{ contenders: Record<string, Contender>, load: string, wakeup: string, data: string }} Setup
 *
 * @typedef {object} Contender
 * @property {string[]} command
 * @property {string[]} needs files that must exist
 * @property {string[]} [args] in place of a workload's name and size
 */

const BACKENDS = ['uring', 'epoll'];

/** Before the name of a contender that runs on the build given with --against. */
const OTHER = 'other-';

/** @param {string} kind */
const onBothBackends = (kind) => BACKENDS.map((backend) => `${kind}-${backend}`);

/** @param {string} contender */
const isRondo = (contender) =>
  !contender.startsWith(OTHER) && BACKENDS.some((backend) => contender.endsWith(`-${backend}`));

/**
 * @param {string} build the build directory
 * @param {string} [peers] the build directory in which the peers are installed
 * @returns {Record<string, Contender>}
 */
function findContenders(build, peers = build) {
  /** @param {string} file */
  const built = (file) => path.resolve(build, 'bench', file);
  /** @param {string} file */
  const peer = (file) => path.resolve(peers, 'bench/peers', file);
  const libuv = path.resolve(process.env.BENCH_LIBUV || peer('libuv/lib'));
  const node = path.resolve(process.env.BENCH_NODE || peer('node_modules/node24/bin/node'));
  const node26 = path.resolve(process.env.BENCH_NODE || peer('node_modules/node26/bin/node'));

  /** @type {(program: string, ...prefix: string[]) => Contender} */
  const native = (program, ...prefix) => ({
    command: [...prefix, built(program)],
    needs: [built(program)],
  });
  /** @type {(...prefix: string[]) => Contender} */
  const onLibuv = (...prefix) => ({
    command: ['env', `LD_LIBRARY_PATH=${libuv}`, ...prefix, built('bench-libuv')],
    needs: [built('bench-libuv'), path.join(libuv, 'libuv.so.1')],
  });
  /** @type {(binary: string) => (...prefix: string[]) => Contender} */
  const script =
    (binary) =>
    (...prefix) => ({
      command: [...prefix, binary, path.join(__dirname, '../contenders/node.js')],
      needs: [binary],
    });
  const [onNode, onNode26] = [node, node26].map(script);

  /** @type {(...prefix: string[]) => Contender} */
  const onSuite = (...prefix) => ({
    command: [process.execPath, path.join(__dirname, '../contenders/suite.js'), ...prefix],
    needs: [path.join(__dirname, '../../examples/booking/node_modules')],
  });

  /** @type {Record<string, Contender>} */
  const contenders = {
    libuv: onLibuv(),
    libev: native('bench-libev'),
    libevent: native('bench-libevent'),
    node: onNode(),
    node26: onNode26(),
    bun: script(peer('node_modules/bun/bin/bun'))(),
    blind: {
      command: ['env', `LD_LIBRARY_PATH=${built('blind')}`, built('bench-rondo')],
      needs: [built('bench-rondo'), built('blind/librondo.so.0')],
    },
    suite: onSuite(),
    'eight-nodes': onNode('sh', '-ec', 'for run in 1 2 3 4 5 6 7 8; do "$@"; done', 'sh'),
  };
  // What `rondo trace` sets up, but without the views, whose making would disturb the next run.
  const recorded = [
    ...['env', `RONDO_TRACE=${built('data/recording')}`, `RONDO_TRACE_MAX_SIZE=${2 ** 32}`],
    `RONDO_WHY_ALIVE_FILE=${built('data/recording/why-alive.txt')}`,
    ...['RONDO_AGENT=trace,guards', `NODE_OPTIONS=--require "${built('../agent/agent.js')}"`],
    ...['sh', '-c', 'rm -rf "$RONDO_TRACE" && mkdir "$RONDO_TRACE" && exec "$@"', 'sh'],
  ];
  for (const backend of BACKENDS) {
    const rondoRun = [path.resolve(build, 'rondo'), 'run', '--backend', backend, '--'];
    contenders[`layer-${backend}`] = onLibuv(...rondoRun);
    contenders[`node-${backend}`] = onNode(...rondoRun);
    contenders[`node26-${backend}`] = onNode26(...rondoRun);
    contenders[`trace-${backend}`] = onNode(...recorded, ...rondoRun);
    contenders[`twin-${backend}`] = onNode(...rondoRun);
    const guards = ['--warn-blocked=200ms', `--record=${built('data/flights')}`];
    contenders[`recorder-${backend}`] = onNode(...rondoRun.slice(0, -1), ...guards);
    const forced = ['env', `RONDO_BACKEND=${backend}`];
    const explore = ['explore', '--json', '--jobs=1', '--runs=8', '--'];
    contenders[`explore-${backend}`] = onNode(...forced, rondoRun[0], ...explore);
    contenders[`gate-${backend}`] = onSuite(...forced, rondoRun[0], 'explore', '--runs=10', '--');
    contenders[`virtual-${backend}`] = onNode(...rondoRun.slice(0, -1), '--virtual-time');
    contenders[`api-${backend}`] = native('bench-rondo', ...forced);
    const httpServer = native('../examples/http_server', ...forced);
    contenders[`one-loop-${backend}`] = { ...httpServer, args: ['0', '1'] };
    contenders[`per-core-${backend}`] = { ...httpServer, args: ['0', '0'] };
  }
  return contenders;
}

/**
 * @param {string} build the build directory
 * @param {string} [other] another build of rondo, to set beside it
 * @returns {Setup}
 */
function findSetup(build, other) {
  const contenders = findContenders(build);
  for (const [name, contender] of Object.entries(other ? findContenders(other, build) : {})) {
    const needs = [...contender.needs, path.resolve(other ?? '', 'rondo')];
    if (isRondo(name)) contenders[OTHER + name] = { ...contender, needs };
  }
  const [load, wakeup, data] = ['bench-load', 'bench-wakeup', 'data'].map((file) =>
    path.resolve(build, 'bench', file),
  );
  return { contenders, load, wakeup, data };
}

/** The last CPU that this process may use. The first tends to get the interrupts. */
function lastCpu() {
  const status = fs.readFileSync('/proc/self/status', 'utf8');
  return /^Cpus_allowed_list:.*?(\d+)$/m.exec(status)?.[1] ?? '0';
}

/**
 * @param {Setup} setup
 * @param {Row} row
 * @param {string} contender
 * @param {number} scale multiplies the operations
 * @param {number} growth multiplies the operations and the width
 * @returns {string[]}
 */
function commandLine(setup, row, contender, scale, growth) {
  const count = Math.ceil(row.count * scale);
  // wrk's count is in seconds, so it does not bound the connections.
  const width = Math.min(row.width ?? 1, row.load === 'http' ? Infinity : count);
  const size = [count * growth, width * growth, row.pace ?? 0, setup.data].map(String);
  const { command, args = [row.workload, ...size] } = setup.contenders[contender];
  const placement = {
    anywhere: [],
    together: [],
    'one-cpu': ['taskset', '-c', lastCpu()],
    'taking-turns': ['taskset', '-c', lastCpu(), 'chrt', '--batch', '0'],
    busy: [setup.load, 'busy', ...size, '--'],
  };
  return [
    ...placement[row.placement ?? 'anywhere'],
    ...(row.load ? [setup.load, row.load, ...size, '--'] : []),
    ...(row.placement === 'together' ? placement['one-cpu'] : []),
    ...command,
    ...args,
  ];
}

module.exports = { OTHER, commandLine, findSetup, isRondo, onBothBackends };
