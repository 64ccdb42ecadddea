'use strict';
// node interpreter.js < PROGRAMS: runs programs of generate.js one after the other, each in the new
// `directory` that it names, and prints a line of JSON for each: { facts, order }.
// A program that exits prints nothing, and leaves its directory for the caller to look at.

const { once } = require('node:events');
const fs = require('node:fs');
const { Worker, isMainThread, parentPort } = require('node:worker_threads');

const { DESCRIPTORS, openRecords, prepare, takeFinalState } = require('./directory');
const { stepsOf } = require('./generate');
const { perform } = require('./operations');

let workers;

// Runs a body on this thread until all its steps have ended. `shared` is what the threads have in
// common: { directory, fds, recordsFd }. Gives { facts, order, opened }.
function runBody(body, shared, handles) {
  const run = { ...shared, handles, opened: [], path: (name) => `${shared.directory}/${name}` };
  const facts = {};
  const order = [];
  return new Promise((resolve) => {
    let pending = 1;
    const ended = () => --pending === 0 && resolve({ facts, order, opened: run.opened });

    function startOnWorker(step) {
      const worker = workers[step.args[0]];
      worker.postMessage({ body: step.then, shared });
      worker.once('message', (outcome) => {
        Object.assign(facts, outcome.facts);
        order.push(...outcome.order);
        ended();
      });
    }

    function start(step) {
      pending++;
      if (step.op === 'worker') return startOnWorker(step);
      perform(run, step, (result) => {
        for (const [name, value] of Object.entries(result)) facts[`${name} of #${step.id}`] = value;
        order.push(step.id);
        step.then.forEach(start);
        ended();
      });
    }

    body.forEach(start);
    ended();
  });
}

async function closeAll(files) {
  for (const file of files) {
    if (typeof file === 'number') fs.closeSync(file);
    else if (file) await file.close();
  }
}

async function startWorker() {
  const worker = new Worker(__filename, { trackUnmanagedFds: false });
  await once(worker, 'message');
  return worker;
}

async function runProgram({ cache, body, directory }) {
  const steps = stepsOf(body);
  const hasRecords = steps.some(({ op }) => op === 'drain');
  if (steps.some(({ op }) => op === 'worker'))
    workers ??= await Promise.all([startWorker(), startWorker()]);
  prepare(directory, cache);

  // A FileHandle closes its descriptor itself, so one that `fs` may close gets none.
  const closedByFs = (index) =>
    steps.some(({ op, style, args }) => op === 'close' && style !== 'promise' && args[0] === index);
  const files = [];
  for (const [index, [name, flags]] of DESCRIPTORS.entries()) {
    const open = closedByFs(index) ? fs.openSync : fs.promises.open;
    files.push(await open(`${directory}/${name}`, flags));
  }
  const fds = files.map((file) => file.fd ?? file);
  const handles = files.map((file) => (file.fd === undefined ? undefined : file));
  const recordsFd = hasRecords ? openRecords(`${directory}/..`, cache) : null;

  process.chdir(directory); // This is the sign for stalls/stalls.c.
  const { facts, order, opened } = await runBody(body, { directory, fds, recordsFd }, handles);
  process.chdir('/');

  await closeAll([...opened, ...files.filter((_, index) => fds[index] !== null), recordsFd]);
  return { facts: { ...facts, ...takeFinalState(directory) }, order };
}

async function main() {
  for (const program of JSON.parse(fs.readFileSync(0, 'utf8')))
    console.log(JSON.stringify(await runProgram(program)));
  for (const worker of workers ?? []) worker.unref();
}

if (isMainThread) {
  main();
} else {
  parentPort.on('message', async ({ body, shared }) => {
    const { facts, order, opened } = await runBody(body, shared);
    await closeAll(opened);
    parentPort.postMessage({ facts, order });
  });
  parentPort.postMessage('ready');
}
