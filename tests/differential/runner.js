'use strict';
// Runs programs in Node processes, on stock Node or on rondo, and gives the facts of each run.

const { execFile } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { promisify } = require('node:util');
const { Worker } = require('node:worker_threads');

const { rondoPath, tempDir, testProgram } = require('../support/rondo');
const { takeFinalState } = require('./directory');

const RUNS_PER_PROCESS = 300;
const TIMEOUT_MS = 200_000;

// A cold cache needs a disk. The other programs run in memory, which is much quicker, and where
// rondo reads inline even in a container whose temporary directory is on overlayfs.
const onDisk = tempDir();
const inMemory = tempDir('/dev/shm');
let directories = 0;
const newDirectory = ({ cache }) =>
  path.join(cache === 'warm' ? inMemory : onDisk, `${++directories}`);

// A setting says how Node is started: { name, prefix, env, load }.
const firstCpu = /Cpus_allowed_list:\s*(\d+)/.exec(fs.readFileSync('/proc/self/status', 'utf8'))[1];
const stock = {
  plain: { name: 'stock Node' },
  oneCpu: { name: 'stock Node on one CPU', prefix: ['taskset', '--cpu-list', firstCpu] },
  loaded: { name: 'stock Node beside load', load: true },
  stalled: {
    name: 'stock Node with stalls',
    env: { LD_PRELOAD: testProgram('differential', 'stalls.so') },
  },
};
const onRondo = (backend) => ({
  name: `rondo with ${backend}`,
  prefix: [rondoPath, 'run', '--backend', backend, '--'],
});

const usesPool = ({ op, style }) => style !== 'sync' && op !== 'immediate';

// Which of two steps of one body ended first. Two jobs in a pool of several threads may always end
// either way, and proving that for each pair would take most of the time.
function orderFacts({ body, poolSize }, order) {
  const facts = {};
  const visit = (steps) => {
    const own = steps.filter(({ op }) => op !== 'worker');
    for (const [at, first] of own.entries()) {
      for (const second of own.slice(at + 1)) {
        if (poolSize !== 1 && usesPool(first) && usesPool(second)) continue;
        const isFirst = order.indexOf(first.id) < order.indexOf(second.id);
        facts[`#${first.id} ends before #${second.id}`] = isFirst;
      }
    }
    for (const step of steps) visit(step.then);
  };
  visit(body);
  return facts;
}

// The programs have one pool size, and one that exits is alone.
async function runProcess(node, { name, prefix = [], env }, programs) {
  const placed = programs.map((program) => ({ ...program, directory: newDirectory(program) }));
  const [command, ...args] = [...prefix, node, path.join(__dirname, 'interpreter.js')];
  const running = promisify(execFile)(command, args, {
    env: { PATH: process.env.PATH, UV_THREADPOOL_SIZE: programs[0].poolSize, ...env },
    maxBuffer: Infinity,
    timeout: TIMEOUT_MS,
    killSignal: 'SIGKILL',
  });
  running.child.stdin.on('error', () => {}).end(JSON.stringify(placed));
  const { stdout, stderr, code, signal, killed } = await running.catch((error) => error);
  const lines = stdout.split('\n').slice(0, -1);
  const expected = programs[0].exits ? 0 : programs.length;
  if (code || signal || stderr || lines.length !== expected) {
    const { seed } = programs[lines.length] ?? programs.at(-1);
    const end = killed ? 'hung' : `ended with ${signal ?? code ?? 0}`;
    throw new Error(`${name} ${end} at seed ${seed}\n${stderr}`);
  }
  if (programs[0].exits) return [takeFinalState(placed[0].directory)];
  return lines.map((line, index) => {
    const { facts, order } = JSON.parse(line);
    return { ...facts, ...orderFacts(programs[index], order) };
  });
}

function intoProcesses(programs, times) {
  const batches = [];
  const filling = new Map();
  for (let round = 0; round < times; round++) {
    for (const program of programs) {
      if (program.exits) {
        batches.push([program]);
        continue;
      }
      let batch = filling.get(program.poolSize);
      if (!batch || batch.length === RUNS_PER_PROCESS) {
        batches.push((batch = []));
        filling.set(program.poolSize, batch);
      }
      batch.push(program);
    }
  }
  return batches;
}

async function besideLoad(action) {
  const spinners = Array.from(
    { length: os.availableParallelism() },
    () => new Worker('for (;;);', { eval: true }),
  );
  try {
    await Promise.all(spinners.map((spinner) => once(spinner, 'online')));
    return await action();
  } finally {
    await Promise.all(spinners.map((spinner) => spinner.terminate()));
  }
}

// Runs each program `times` times, and calls `onRun(program, facts)` for each run.
async function runAll(node, setting, programs, times, onRun) {
  const batches = intoProcesses(programs, times);
  if (batches.length === 0) return;
  const work = async () => {
    for (let batch; (batch = batches.shift());)
      (await runProcess(node, setting, batch)).forEach((facts, at) => onRun(batch[at], facts));
  };
  // The processes spend much of their time waiting for the disk or in a stall.
  const all = () => Promise.all(Array.from({ length: os.availableParallelism() + 1 }, work));
  await (setting.load ? besideLoad(all) : all());
}

module.exports = { onRondo, runAll, stock };
