'use strict';
// The kinds of async resource that a test can leave behind, by their types in async_hooks.

const { readFileSync } = require('node:fs');
const { clearImmediate, clearTimeout } = require('node:timers');

/**
 * @typedef {object} Kind
 * @property {number} rank Of several from one line, the lowest is reported.
 * @property {(resource: any) => string} noun
 * @property {(resource: any) => boolean} hasEnded
 * @property {(resource: any) => boolean} keepsAlive
 * @property {(resource: any) => boolean} [isClosing]
 * @property {(resource: any) => void} release So that it no longer keeps the process alive.
 */

/**
 * The socket or child that the program knows a handle by.
 * @param {any} handle
 */
function ownerOf(handle) {
  const key = Object.getOwnPropertySymbols(handle).find((symbol) => symbol.description === 'owner_symbol');
  return key && handle[key];
}

/** @type {Kind} */
const timer = {
  rank: 2,
  noun: ({ _repeat, _idleTimeout }) => `${_repeat ? 'interval' : 'timer'} of ${_idleTimeout} ms`,
  hasEnded: (it) => it._destroyed,
  keepsAlive: (it) => !it._destroyed && it.hasRef(),
  release: clearTimeout,
};

/** @type {(rank: number, noun: string, more?: Partial<Kind>) => Kind} */
const handle = (rank, noun, more) => ({
  rank,
  noun: () => noun,
  hasEnded: (it) => it.hasRef() === undefined,
  keepsAlive: (it) => it.hasRef(),
  release: (it) => it.unref(),
  ...more,
});

/**
 * Node opens stdout and stderr at their first use, on behalf of whichever test that is.
 * @type {(rank: number, noun: string) => Kind}
 */
const socket = (rank, noun) =>
  handle(rank, noun, { keepsAlive: (it) => it.hasRef() && it.fd > 2, isClosing: (it) => ownerOf(it)?.writableEnded });

/** @param {number} pid A shell would leave its command running. */
function killWithChildren(pid) {
  try {
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
    children.map(Number).forEach(killWithChildren);
  } catch {
    // It has just ended, or the kernel lists no children.
  }
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has just ended.
  }
}

const child = handle(0, 'child process', {
  isClosing: (it) => ownerOf(it)?.killed,
  // It would outlive the command, and hold its output open.
  release: (it) => killWithChildren(it.pid),
});

const worker = handle(0, 'worker', {
  hasEnded: (it) => it.onexit === null,
  keepsAlive: (it) => Boolean(it.onexit) && it.hasRef(),
  release(it) {
    it.unref();
    it.stopThread();
  },
});

const server = socket(0, 'server');
const watcher = handle(1, 'file watcher');

/** @type {Map<string, Kind>} */
const KINDS = new Map([
  ['Timeout', timer],
  ['Immediate', { ...timer, noun: () => 'immediate', release: clearImmediate }],
  ['TCPSERVERWRAP', server],
  ['PIPESERVERWRAP', server],
  ['TCPWRAP', socket(1, 'TCP socket')],
  ['UDPWRAP', socket(1, 'UDP socket')],
  ['PIPEWRAP', socket(1, 'pipe or Unix socket')],
  ['FSEVENTWRAP', watcher],
  ['STATWATCHER', watcher],
  ['PROCESSWRAP', child],
  ['WORKER', worker],
  ['MESSAGEPORT', handle(3, 'message port')],
]);

/** @type {(kind: Kind, resource: unknown, count: number) => string} */
const describe = (kind, resource, count) => `${kind.noun(resource)}${count > 1 ? ` (${count} of them)` : ''}`;

module.exports = { KINDS, describe };
