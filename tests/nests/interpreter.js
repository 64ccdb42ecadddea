'use strict';
// Runs the programs of generate.js on Node. Its input is a JSON array of them. For each it prints a
// log, in which a line is a time in microseconds and an event, and then an empty line.
//
// A program that has an `order` does not leave its timers, immediates and reads to the loop: they
// run in that order, each in a turn of its own.

const fs = require('node:fs');

// These match interpreter_program.c.
const WINDOW = 8;
const REPORTS_WITH_BODY = 3;

const now = () => Number(process.hrtime.bigint() / 1000n);

const realLoop = {
  immediate(_, callback) {
    const immediate = setImmediate(callback);
    return () => clearImmediate(immediate);
  },
  timer(_, callback, delay, repeats) {
    const timer = (repeats ? setInterval : setTimeout)(callback, delay);
    return () => clearTimeout(timer);
  },
  read: (_, callback) => fs.readFile(__filename, callback),
  block(milliseconds) {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
  },
};

function scriptedLoop(order) {
  const callbacks = new Map();
  for (const id of order) setImmediate(() => callbacks.get(id)?.());
  const start = (id, callback) => {
    callbacks.set(id, callback);
    return () => callbacks.delete(id);
  };
  return { immediate: start, timer: start, read: start, block() {} };
}

function describe(value) {
  const list = (items) => `[${items.join('')}]`;
  if (value === undefined) return 'nothing';
  if (value instanceof TypeError) return 'cycle';
  if (value instanceof AggregateError) return list(value.errors.map((item) => `-${describe(item)}`));
  if (!Array.isArray(value)) return String(value);
  return list(
    value.map((item) => {
      if (item?.status === 'rejected') return `-${describe(item.reason)}`;
      return `+${describe(item?.status ? item.value : item)}`;
    }),
  );
}

function interpret(program, log) {
  const loop = program.order ? scriptedLoop(program.order) : realLoop;
  const promises = [];
  const undecided = [];
  const timers = [];
  let lastId = 0;
  let reports = 0;
  const recent = (all, back) => all.at(-1 - (back % Math.min(all.length, WINDOW)));

  const callback = (event, body) => () => {
    log(event);
    run(body);
  };

  function cancel(timer) {
    timer.cancel();
    log(`cancel ${timer.id}`);
  }

  function startTimer({ op, delay, beats, body }) {
    const timer = { id: ++lastId };
    const fire = () => {
      callback(`run ${timer.id}`, body)();
      if (op === 'timeout') return;
      if (--beats > 0) log(`again ${timer.id}`);
      else cancel(timer);
    };
    timer.cancel = loop.timer(timer.id, fire, delay, op === 'interval');
    timers.push(timer);
    log(`timer ${timer.id} ${delay}`);
  }

  function reaction(id, name, description) {
    if (!description) return undefined;
    return (value) => {
      callback(`${name} ${id} ${describe(value)}`, description.body)();
      const { ends, other } = description;
      if (ends === 'throw') throw ++lastId;
      if (ends === 'rethrow') throw value;
      if (ends === 'adopt') return recent(promises, other);
      if (ends === 'value') return ++lastId;
      return ends === 'same' ? value : undefined;
    };
  }

  function react({ op, promise, fulfilled, rejected, settled }) {
    const id = ++lastId;
    const reactions = {
      then: [reaction(id, 'fulfilled', fulfilled), reaction(id, 'rejected', rejected)],
      catch: [reaction(id, 'rejected', rejected)],
      finally: [reaction(id, 'finally', settled)],
    };
    promises.push(recent(promises, promise)[op](...reactions[op]));
  }

  const combine = ({ op, inputs }) =>
    promises.push(Promise[op](inputs.map((back) => recent(promises, back))));

  const operations = {
    tick: ({ body }) => process.nextTick(callback(`tick ${++lastId}`, body)),
    microtask: ({ body }) => queueMicrotask(callback(`microtask ${++lastId}`, body)),
    immediate({ body }) {
      const id = ++lastId;
      timers.push({ id, cancel: loop.immediate(id, callback(`run ${id}`, body)) });
      log(`immediate ${id}`);
    },
    read({ body }) {
      const id = ++lastId;
      loop.read(id, callback(`run ${id}`, body));
      log(`read ${id}`);
    },
    timeout: startTimer,
    interval: startTimer,
    cancel: ({ timer }) => timers.length > 0 && cancel(recent(timers, timer)),
    block({ milliseconds }) {
      loop.block(milliseconds);
      log('blocked');
    },
    promise: () =>
      promises.push(new Promise((resolve, reject) => undecided.push({ resolve, reject }))),
    resolve: ({ promise }) => recent(undecided, promise).resolve(++lastId),
    reject: ({ promise }) => recent(undecided, promise).reject(++lastId),
    adopt: ({ promise, other }) => recent(undecided, promise).resolve(recent(promises, other)),
    then: react,
    catch: react,
    finally: react,
    all: combine,
    any: combine,
    race: combine,
    allSettled: combine,
  };

  function run(body) {
    for (const operation of body) operations[operation.op](operation);
  }

  process.removeAllListeners('unhandledRejection').on('unhandledRejection', (reason) => {
    const body = ++reports <= REPORTS_WITH_BODY ? program.onUnhandled : [];
    callback(`unhandled ${describe(reason)}`, body)();
  });
  callback('main', program.main)();
}

const programs = JSON.parse(fs.readFileSync(process.argv[2], 'utf8'));
let output = '';
let started = 0;

// Without a listener Node warns of each rejection that is handled after its report.
process.on('rejectionHandled', () => {});
process.on('beforeExit', function next() {
  if (started > 0) output += '\n';
  if (started < programs.length) {
    setImmediate(interpret, programs[started++], (event) => (output += `${now()} ${event}\n`));
  } else {
    process.off('beforeExit', next);
    process.stdout.write(output);
  }
});
