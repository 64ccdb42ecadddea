#!/usr/bin/env node
'use strict';
// The benchmark's command line. docs/performance.md gives the method.

const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { startServers } = require('../examples/booking/servers');
const { OTHER, findSetup, isRondo } = require('./runner/contenders');
const { hasDelay, rerunWithDelay } = require('./runner/delay');
const { writeDocs } = require('./runner/docs');
const { execute, measureRow, rowCommands, wakeupCost } = require('./runner/measure');
const { NO_WORSE, groups } = require('./runner/rows');
const { conditions, terminalRow, terminalSummary } = require('./runner/tables');

/**
 * @typedef {import('./runner/contenders').Setup} Setup
 * @typedef {import('./runner/rows').Row & { group: string }} Row
 * @typedef {import('./runner/measure').Effort} Effort
 * @typedef {import('./runner/tables').Report} Report
 */

const USAGE = `usage: bench/run.js [OPTION...] [ROW | GROUP | 'PATTERN*'...]

  --list          list the groups and their rows
  --only A,B      run only these contenders, and each row's baseline; 'api-*' is a pattern
  --rounds N      how often each contender runs at least (5)
  --max-rounds N  and at most, while the spread hides whether a goal is met (3 times --rounds)
  --against DIR   compare with the build of rondo in DIR, in place of the peers
  --scale X       multiply each row's operations by X (1)
  --delay TIME    run in a network namespace whose loopback delays each packet, as by 100us
  --commands      print each contender's command line, and run nothing
  --save FILE     where the samples go (BUILD/bench/results.json)
  --from FILE     report saved samples, and run nothing
  --docs DIR      renew the figures in the documentation of the checkout DIR
  --build DIR     the build directory (RONDO_BUILD_DIR, or build)

BENCH_LIBUV names a directory with another libuv.so.1, and BENCH_NODE another Node.
The exit status is 1 if a contender failed, but not if it only missed a goal.`;

const OPTIONS = /** @type {const} */ ({
  help: { type: 'boolean' },
  list: { type: 'boolean' },
  only: { type: 'string' },
  rounds: { type: 'string' },
  'max-rounds': { type: 'string' },
  against: { type: 'string' },
  scale: { type: 'string' },
  delay: { type: 'string' },
  commands: { type: 'boolean' },
  save: { type: 'string' },
  from: { type: 'string' },
  docs: { type: 'string' },
  build: { type: 'string' },
});

/**
 * The names that the patterns match, or all if there is no pattern.
 * @param {string[]} names
 * @param {string[]} patterns
 */
function pick(names, patterns) {
  if (patterns.length === 0) return names;
  return patterns.flatMap((pattern) => {
    const expression = new RegExp(`^${pattern.replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*')}$`);
    const found = names.filter((name) => expression.test(name));
    if (found.length === 0) throw new Error(`'${pattern}' is none of: ${names.join(' ')}`);
    return found;
  });
}

/** @type {(setup: Setup, patterns: string[], only: string[]) => Row[]} */
function chooseRows(setup, patterns, only) {
  const all = Object.entries(groups).flatMap(([group, { rows }]) =>
    rows.map((row) => ({ ...row, group })),
  );
  const names = pick([...Object.keys(groups), ...all.map((row) => row.name)], patterns);
  const contenders = pick(Object.keys(setup.contenders), only);
  return all
    .filter((row) => names.includes(row.name) || names.includes(row.group))
    .filter((row) => row.contenders.some((name) => contenders.includes(name)))
    .map((row) => ({
      ...row,
      contenders: row.contenders.filter(
        (name, i) => contenders.includes(name) || (i === 0 && !row.growth),
      ),
    }));
}

/**
 * A row for each of rondo's contenders, whose baseline is the same contender on the other build.
 * @param {Row} row
 * @returns {Row[]}
 */
const againstOtherBuild = (row) =>
  (row.growth ? [] : row.contenders.filter(isRondo)).map((contender) => ({
    ...row,
    contenders: [OTHER + contender, contender],
    goal: NO_WORSE,
  }));

/** @type {(setup: Setup, row: Row, scale: number) => void} */
function printCommands(setup, row, scale) {
  /** @param {string} word */
  const quote = (word) => (/^[\w./=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  const servers = row.databases ? ['node', require.resolve('../examples/booking/servers')] : [];
  for (const [contender, lines] of Object.entries(rowCommands(setup, row, scale))) {
    console.log(`# ${row.name}, ${contender}`);
    for (const line of lines) console.log([...servers, ...line].map(quote).join(' '));
  }
}

/** @type {(setup: Setup, rows: Row[], effort: Effort) => Promise<Report>} */
async function measure(setup, rows, effort) {
  const used = new Set(rows.flatMap((row) => row.contenders));
  const needs = [...used].flatMap((name) => setup.contenders[name].needs);
  needs.push(setup.load, setup.wakeup);
  const missing = needs.find((file) => !fs.existsSync(file));
  if (missing) throw new Error(`${missing} is missing; \`make bench\` builds and installs it`);

  const { libuv } = setup.contenders;
  const versions = [`Linux ${os.release()}`];
  if (used.has('libuv')) {
    versions.push(`libuv ${await execute([...libuv.command, 'version', '1', '1', '0', setup.data])}`);
  }
  for (const node of new Set(needs.filter((file) => path.basename(file) === 'node'))) {
    versions.push(`Node ${await execute([node, '--version'])}`);
  }
  const machine = `${os.cpus().length} CPUs (${os.cpus()[0].model})`;

  /** @type {Report} */
  const report = { machine, versions, ...effort, wakeups: [], results: [] };
  const servers = rows.some((row) => row.databases) ? await startServers() : undefined;
  Object.assign(process.env, servers?.env);
  try {
    for (const row of rows) {
      report.wakeups.push(await wakeupCost(setup));
      const result = await measureRow(setup, row, effort);
      report.results.push(result);
      console.log(terminalRow(result));
    }
  } finally {
    await servers?.stop();
  }
  return report;
}

async function main() {
  const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
  if (values.help) return console.log(USAGE);
  if (values.list) {
    for (const [group, { rows }] of Object.entries(groups)) {
      console.log(`${group}: ${rows.map((row) => row.name).join(' ')}`);
    }
    return;
  }
  const [rounds, scale] = [Number(values.rounds ?? 5), Number(values.scale ?? 1)];
  if (!Number.isInteger(rounds) || rounds < 1) throw new Error('--rounds takes a count, such as 5');
  const maxRounds = Number(values['max-rounds'] ?? 3 * rounds);
  if (!Number.isInteger(maxRounds) || maxRounds < rounds) {
    throw new Error(`--max-rounds takes a count that is at least that of --rounds, ${rounds}`);
  }
  if (!Number.isFinite(scale) || scale <= 0) throw new Error('--scale takes a factor, such as 0.1');
  if (values.delay && !hasDelay()) return rerunWithDelay(values.delay);

  /** @type {Report} */
  let report;
  if (values.from) {
    report = JSON.parse(fs.readFileSync(values.from, 'utf8'));
    console.log(report.results.map(terminalRow).join('\n'));
  } else {
    const build = values.build ?? process.env.RONDO_BUILD_DIR ?? path.join(__dirname, '../build');
    const setup = findSetup(build, values.against);
    const chosen = chooseRows(setup, positionals, values.only?.split(',') ?? []);
    const rows = values.against ? chosen.flatMap(againstOtherBuild) : chosen;
    if (rows.length === 0) throw new Error('none of those rows has those contenders');
    fs.mkdirSync(setup.data, { recursive: true });
    if (values.commands) return rows.forEach((row) => printCommands(setup, row, scale));
    const saved = values.save ?? path.join(setup.data, '../results.json');
    fs.accessSync(path.dirname(saved), fs.constants.W_OK);
    // Node would spend most of its start on these, which would hide what rondo adds.
    delete process.env.NODE_EXTRA_CA_CERTS;
    report = await measure(setup, rows, { rounds, maxRounds, scale });
    if (values.delay) report.versions.push(`loopback delayed by ${values.delay}`);
    fs.writeFileSync(saved, `${JSON.stringify(report)}\n`);
  }
  console.log(`\n${conditions(report)}\n\n${terminalSummary(report.results)}`);
  if (values.docs) writeDocs(report, values.docs);
  if (report.results.some(({ failures }) => Object.keys(failures).length > 0)) process.exitCode = 1;
}

main().catch((error) => {
  console.error(`bench: ${error.message}`);
  process.exitCode = 2;
});
