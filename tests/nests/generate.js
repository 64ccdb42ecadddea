'use strict';
// Writes random programs, as JSON for interpreter.js and interpreter_program.c.
//
// A program is { main, onUnhandled }: two bodies. A body is a list of operations, and an operation
// that takes a callback has a body of its own. Timers and promises are named by how many newer ones
// of their kind there are when the operation runs, so any callback may reach another's.

const { seededRandom } = require('../support/seeded');

const MAX_DEPTH = 5;

function generate(seed) {
  const random = seededRandom(seed);
  const below = (limit) => Math.floor(random() * limit);
  const pick = (choices) => choices[below(choices.length)];
  const several = (count, make) => Array.from({ length: count }, make);
  const recent = () => pick([0, 0, 0, 0, 1, 1, 2, 3, 5, 7]);
  const delay = () => pick([0, 1, 1, 2, 2, 3]);

  function reaction(depth) {
    const ends = ['nothing', 'value', 'value', 'same', 'throw', 'rethrow', 'adopt', 'adopt'];
    return { body: body(depth), ends: pick(ends), other: recent() };
  }

  function then(depth) {
    const maybe = (chance) => (random() < chance ? reaction(depth) : undefined);
    return { op: 'then', promise: recent(), fulfilled: maybe(0.85), rejected: maybe(0.4) };
  }

  function decision(promise) {
    return { op: pick(['resolve', 'resolve', 'reject', 'adopt']), promise, other: 1 + recent() };
  }

  const decisions = () => [2, 0, 1].map(decision);

  function combinator() {
    const inputs = several(pick([0, 1, 2, 2, 2, 3, 3, 3, 4, 18]), recent);
    return { op: pick(['all', 'any', 'race', 'allSettled']), inputs };
  }

  // Each family is a list of makers, and each maker gives one operation or several.
  const queues = [(depth) => ({ op: pick(['tick', 'microtask']), body: body(depth) })];
  const promises = [
    () => [{ op: 'promise' }, decision(0)],
    () => [{ op: 'promise' }, decision(0)],
    () => [{ op: 'promise' }, { op: pick(['tick', 'microtask', 'immediate']), body: decisions() }],
    () => decision(below(3)),
    then,
    then,
    (depth) => several(2 + below(3), () => ({ ...then(depth + 2), promise: 0 })),
    (depth) => ({ op: 'catch', promise: recent(), rejected: reaction(depth) }),
    (depth) => ({ op: 'finally', promise: recent(), settled: reaction(depth) }),
    (depth) => [combinator(), { ...then(depth), promise: 0 }],
  ];
  const immediate = (depth) => ({ op: 'immediate', body: body(depth) });
  const timeout = (depth) => ({ op: 'timeout', delay: delay(), body: body(depth) });
  const phases = [
    immediate,
    immediate,
    immediate,
    timeout,
    timeout,
    (depth) => ({ op: 'interval', delay: delay(), beats: 2 + below(2), body: body(depth + 1) }),
    (depth) => ({ op: 'read', body: body(depth) }),
    (depth) => ({ op: 'read', body: body(depth) }),
    () => ({ op: 'cancel', timer: below(4) }),
    // Blocking makes timers overdue, which turns a race into an order that is defined.
    () => (random() < 0.3 ? { op: 'block', milliseconds: 5 } : []),
  ];
  const families = pick([
    [queues, promises, promises, promises, promises],
    [queues, promises, promises, phases, phases],
    [queues, promises, phases, phases, phases, phases],
  ]);

  let budget = 0;
  function body(depth, length = below(4)) {
    if (depth >= MAX_DEPTH) return [];
    return several(length, () => (budget-- > 0 ? pick(pick(families))(depth + 1) : [])).flat();
  }

  function part(size, length) {
    budget = size;
    return body(0, length);
  }

  const main = several(4 + below(12), () => part(8, 1)).flat();
  const first = [{ op: 'promise' }, { op: 'resolve', promise: 0 }];
  return { main: [...first, ...main], onUnhandled: part(4, below(3)) };
}

module.exports = { generate };
