'use strict';
// node long.js COUNT FIRST_SEED NODE...: the long run of the differential test. Each Node gets
// COUNT programs of its own, and runs them on each back end.

const { backends, run } = require('../support/rondo');
const { compare, programsFrom } = require('./compare');
const { onRondo } = require('./runner');

async function main(count, firstSeed, nodes) {
  for (const [index, node] of nodes.entries()) {
    const first = firstSeed + index * count;
    const version = run(node, ['--version']).stdout.trim();
    const { facts, fault } = await compare(node, backends.map(onRondo), programsFrom(first, count));
    const seeds = `seeds ${first} to ${first + count - 1}`;
    console.log(
      `Node ${version}, ${seeds}, ${facts} facts: ${fault ? `a fault at ${fault}` : 'no fault'}`,
    );
    if (fault) process.exitCode = 1;
  }
}

const [count, firstSeed] = process.argv.slice(2, 4).map(Number);
const nodes = process.argv.slice(4);
if (count > 0 && [count, firstSeed].every(Number.isInteger) && nodes.length > 0) {
  main(count, firstSeed, nodes);
} else {
  console.error('usage: node long.js COUNT FIRST_SEED NODE...');
  process.exitCode = 2;
}
