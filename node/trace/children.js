'use strict';
// What only the parent knows of a worker or a child process: a worker's name, file and exit code,
// and that a child writes to the terminal by itself.

const children = require('node:child_process');
const threads = require('node:worker_threads');
const { intercept } = require('./follow.js');
const recorder = require('./recorder.js');

function followWorkers() {
  const { prototype } = threads.Worker;
  const Worker = new Proxy(threads.Worker, {
    construct(target, args, newTarget) {
      const worker = Reflect.construct(target, args, newTarget);
      const [file, options] = args;
      recorder.worker(worker.threadId, options?.eval ? '[worker eval]' : String(file), options?.name ?? '');
      return worker;
    },
  });
  Reflect.set(threads, 'Worker', Worker);
  prototype.constructor = Worker;
  const onExit = Object.getOwnPropertySymbols(prototype).find((key) => key.description === 'kOnExit');
  if (onExit)
    intercept(prototype, /** @type {any} */ (onExit), ([code], _above, worker) => recorder.workerExit(worker.threadId, code));
}

/** @param {any} stdio The option of that name. */
function sharesOutput(stdio) {
  /** @param {any} each */
  const isShared = (each) => each === 'inherit' || [1, 2].includes(each?.fd ?? each);
  return Array.isArray(stdio) ? stdio.slice(1, 3).some(isShared) : stdio === 'inherit';
}

/**
 * Node records its own output, in a track of its own.
 * @param {unknown[]} words
 * @param {any} stdio
 */
function noteOutput(words, stdio) {
  if (!sharesOutput(stdio) || words.some((word) => typeof word !== 'string')) return;
  const command = words.join(' ').replace(/^\S*\/sh -c /, '');
  const runsNode = words[0] === process.execPath || words[0] === 'node';
  if (!runsNode) recorder.unseenOutput(command);
}

/** @type {Parameters<typeof intercept>[2]} */
function prepareSync([file, args, options]) {
  if (Array.isArray(args)) noteOutput([file, ...args], options?.stdio);
  else noteOutput([file], (args ?? options)?.stdio);
}

function start() {
  if (!threads.isMainThread) recorder.thread(threads.threadId);
  followWorkers();
  intercept(children.ChildProcess.prototype, 'spawn', ([options]) => {
    if (Array.isArray(options?.args)) noteOutput(options.args, options.stdio);
  });
  for (const key of ['spawnSync', 'execSync', 'execFileSync']) intercept(children, key, prepareSync);
}

module.exports = { start };
