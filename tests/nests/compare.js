'use strict';
// Runs generated programs on Node and through the C API, and says where the two disagree.
//
// Timers, immediates and reads race, so two logs of one program may differ. They agree if
//
// 1. both keep the rules for those three (that Node's log does shows that the rules are Node's), and
// 2. Node, when it is made to run those callbacks in rondo's order, writes exactly rondo's log.
//
// To run more programs than the test does: node compare.js COUNT [FIRST_SEED]

const { execFile } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { promisify } = require('node:util');

const { backends, rondoPath, run, tempDir, testProgram } = require('../support/rondo');
const { generate } = require('./generate');
const { NODE, OLD_NODE, RONDO, brokenRule } = require('./rules');

const node = [process.env.RONDO_TEST_NODE ?? process.execPath, path.join(__dirname, 'interpreter.js')];
const versions = JSON.parse(run(node[0], ['-p', 'JSON.stringify(process.versions)']).stdout);
const isNode18 = versions.node.startsWith('18.');
const stockTolerance = Number(versions.uv.split('.')[1]) < 48 ? OLD_NODE : NODE;
const directory = tempDir();
let files = 0;

async function logsOf([command, ...args], programs, env = {}) {
  const file = path.join(directory, `${++files}.json`);
  fs.writeFileSync(file, JSON.stringify(programs));
  const options = { env: { ...process.env, ...env }, maxBuffer: Infinity };
  const { stdout } = await promisify(execFile)(command, [...args, file], options);
  const logs = stdout.trimEnd().split('\n\n').map(parseLog);
  if (logs.length !== programs.length) throw new Error(`${command} left out programs`);
  return logs;
}

function parseLog(text) {
  return text.split('\n').map((line) => {
    const space = line.indexOf(' ');
    return { time: Number(line.slice(0, space)), event: line.slice(space + 1) };
  });
}

function firstDifference(ours, nodes) {
  for (let at = 0; at < Math.max(ours.length, nodes.length); at++) {
    if (ours[at]?.event !== nodes[at]?.event)
      return `event ${at} is "${ours[at]?.event}", but on Node "${nodes[at]?.event}"`;
  }
  return undefined;
}

function orderOf(log) {
  return log.filter(({ event }) => event.startsWith('run ')).map(({ event }) => +event.slice(4));
}

function programsFrom(firstSeed, count) {
  return Array.from({ length: count }, (_, index) => ({
    seed: firstSeed + index,
    ...generate(firstSeed + index),
    // Node 18 leaves out a report if an earlier one of the same batch handles the promise.
    ...(isNode18 && { onUnhandled: [] }),
  }));
}

// Gives { logs, faults }, where a fault is a sentence.
async function check(command, tolerance, programs, env) {
  const logs = await logsOf(command, programs, env);
  const scripts = programs.map((program, index) => ({ ...program, order: orderOf(logs[index]) }));
  const expected = await logsOf(node, scripts);
  const faults = programs.flatMap(({ seed }, index) => {
    const fault = brokenRule(logs[index], tolerance) ?? firstDifference(logs[index], expected[index]);
    return fault ? `seed ${seed}: ${fault}` : [];
  });
  return { logs, faults };
}

const checkNode = (programs) => check(node, stockTolerance, programs);

const checkNodeOnRondo = (programs, backend) =>
  check([rondoPath, 'run', '--backend', backend, '--', ...node], NODE, programs);

const checkC = (programs, backend, flags = []) =>
  check([testProgram('nests', 'interpreter_program'), ...flags], RONDO, programs, {
    RONDO_BACKEND: backend,
  });

async function main(count, firstSeed = 0) {
  const programs = programsFrom(firstSeed, count);
  const names = ['Node', ...backends];
  const results = await Promise.all([
    checkNode(programs),
    ...backends.map((backend) => checkC(programs, backend)),
  ]);
  results.forEach(({ logs, faults }, index) => {
    const events = logs.reduce((sum, log) => sum + log.length, 0);
    const same = logs.filter((log, at) => !firstDifference(log, results[0].logs[at])).length;
    console.log(`${names[index]}: ${count} programs, ${events} events, ${faults.length} faults`);
    if (index > 0) console.log(`  in ${same} of them every race went as it did on Node`);
    for (const fault of faults.slice(0, 10)) console.log(`  ${fault}`);
    if (faults.length > 0) process.exitCode = 1;
  });
}

if (require.main === module) {
  const numbers = process.argv.slice(2).map(Number);
  if (numbers[0] > 0 && numbers.every(Number.isInteger)) {
    main(...numbers);
  } else {
    console.error('usage: node compare.js COUNT [FIRST_SEED]');
    process.exitCode = 2;
  }
}

module.exports = { checkC, checkNode, checkNodeOnRondo, programsFrom };
