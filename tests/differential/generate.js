'use strict';
// Writes random programs of overlapping file operations, for interpreter.js.
//
// A program is { seed, poolSize, cache, exits, body }. A body is a list of steps, which start one
// after the other without waiting. A step is { id, op, style, args, then }, and its body `then`
// starts when it has finished. directory.js says which files and descriptors a program finds.

const { seededRandom } = require('../support/seeded');
const { DESCRIPTORS, NAMES } = require('./directory');

const MAX_DEPTH = 2;
const ASYNC = ['callback', 'promise'];

function generate(seed) {
  const random = seededRandom(seed);
  const below = (limit) => Math.floor(random() * limit);
  const pick = (choices) => choices[below(choices.length)];
  const several = (count, make) => Array.from({ length: count }, make);

  const exits = seed % 12 === 11; // With process.exit(), while operations are under way.
  const poolSize = pick([undefined, undefined, undefined, 1, 1, 2]);
  const cache = pick(['warm', 'warm', 'warm', 'warm', 'cold', 'partial']);
  const hasWorkers = random() < (cache === 'partial' ? 0.5 : 0.12);

  // Steps meet only if they mostly use the same few files.
  const favourites = [pick(NAMES), pick([...NAMES, 'new', 'new', 'new'])];
  const favouriteFd = below(DESCRIPTORS.length);
  const name = () => pick(random() < 0.8 ? favourites : NAMES);
  const fd = () => (random() < 0.7 ? favouriteFd : below(DESCRIPTORS.length));
  const size = () => pick([1, 10, 100, 5000, 20000]);
  const position = () => pick([null, null, 0, 50, 4000, 16000]);

  const readers = {
    stat: () => [name()],
    lstat: () => [name()],
    access: () => [name()],
    readlink: () => [name()],
    realpath: () => [name()],
    readdir: () => [pick(['.', 'dir'])],
    readFile: () => [name()],
    open: () => [name(), 'r'],
    fstat: () => [fd()],
    read: () => [fd(), size(), position()],
    hash: () => [],
  };
  const writers = {
    writeFile: () => [name(), size()],
    appendFile: () => [name(), size()],
    open: () => [name(), pick(['w', 'wx', 'a', 'r+'])],
    unlink: () => [name()],
    rename: () => [name(), name()],
    copyFile: () => [name()],
    link: () => [name(), name()],
    symlink: () => [name(), name()],
    mkdir: () => [name()],
    rmdir: () => [name()],
    chmod: () => [name(), pick([0o700, 0o755])],
    write: () => [fd(), size(), position()],
    ftruncate: () => [fd(), size()],
    // A worker could not know that the number is no longer the program's.
    ...(!hasWorkers && { close: () => [fd()] }),
  };
  const creators = {
    writeFile: writers.writeFile,
    appendFile: writers.appendFile,
    open: writers.open,
  };

  let steps = 0;
  const step = (op, style, args, then = []) => ({ id: steps++, op, style, args, then });

  function operation(
    depth,
    styles,
    tables = [readers, readers, readers, writers, writers, creators],
  ) {
    const table = pick(tables);
    const op = pick(Object.keys(table));
    const made = step(op, pick(styles), table[op]());
    if (depth < MAX_DEPTH && random() < 0.25) made.then = body(depth + 1);
    return made;
  }

  // More of one operation than the pool has threads, so that some must end before a later step
  // begins. The next one looks at the same file, at once or when a hash has ended.
  function burst() {
    const first = operation(MAX_DEPTH, ASYNC, [readers, writers, creators, creators]);
    const made = [first, ...several(4 + below(14), () => step(first.op, first.style, first.args))];
    const [target] = first.args;
    if (typeof target === 'number') return [...made, step('fstat', pick(ASYNC), [target])];
    if (!target) return made;
    const look = step(pick(['stat', 'access', 'readFile']), pick([...ASYNC, 'sync']), [target]);
    return [...made, look.style === 'sync' ? step('hash', pick(ASYNC), [], [look]) : look];
  }

  // Enough new files that some are still waiting for a thread when the process ends.
  function manyFiles() {
    const { op, style, args } = operation(MAX_DEPTH, ASYNC, [
      creators,
      creators,
      { mkdir: writers.mkdir },
    ]);
    return several(5 + below(40), (_, index) =>
      step(op, style, [`many-${index}`, ...args.slice(1)]),
    );
  }

  function body(depth) {
    return several(depth === 0 ? 3 + below(5) : 1 + below(3), () => {
      const chance = random();
      if (chance < 0.1 && depth === 0) return burst();
      if (chance < 0.15 && depth < MAX_DEPTH)
        return step('immediate', 'callback', [], body(depth + 1));
      return operation(depth, [...ASYNC, ...ASYNC, 'sync']);
    }).flat();
  }

  const main = body(0);
  if (exits) {
    pick([main, pick(main).then]).push(
      ...body(1),
      ...(random() < 0.6 ? manyFiles() : []),
      step('exit', 'sync', []),
    );
  }
  if (hasWorkers) {
    // Each thread reads records from one descriptor, at its shared position, until none is left.
    const drains = cache === 'partial' || random() < 0.2;
    const drain = () => (drains ? [step('drain', 'callback', [])] : []);
    for (const worker of [0, 1]) {
      const own = step('worker', 'callback', [worker], [...drain(), ...body(1)]);
      main.splice(below(main.length), 0, own);
    }
    main.unshift(...drain());
  }
  return { seed, poolSize, cache, exits, body: main };
}

// All the steps of a body, nested ones too.
const stepsOf = (body) => body.flatMap((step) => [step, ...stepsOf(step.then)]);

// The program as text, for a report.
function listing({ poolSize, cache, body }) {
  const lines = (steps, indent) =>
    steps.flatMap(({ id, op, style, args, then }) => [
      `${indent}#${id} ${op}(${args.map(String).join(', ')}) ${style}`,
      ...lines(then, `${indent}  `),
    ]);
  return [`UV_THREADPOOL_SIZE ${poolSize ?? 'unset'}, ${cache} cache`, ...lines(body, '  ')].join(
    '\n',
  );
}

module.exports = { generate, listing, stepsOf };
