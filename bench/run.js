#!/usr/bin/env node
'use strict';
// The benchmark's command line. docs/performance.md gives the method.

const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { chart } = require('./runner/chart');
const { findSetup } = require('./runner/contenders');
const { execute, measureRow, rowCommands } = require('./runner/measure');
const { groups } = require('./runner/rows');
const { conditions, markdown, terminalRow, terminalSummary } = require('./runner/tables');

/**
 * @typedef {import('./runner/contenders').Setup} Setup
 * @typedef {import('./runner/rows').Row & { group: string }} Row
 * @typedef {import('./runner/tables').Report} Report
 */

const USAGE = `usage: bench/run.js [OPTION...] [ROW | GROUP | 'PATTERN*'...]

  --list          list the groups and their rows
  --only A,B      run only these contenders, and each row's baseline; 'api-*' is a pattern
  --rounds N      how often each contender runs (5)
  --scale X       multiply each row's operations by X (1)
  --commands      print each contender's command line, and run nothing
  --save FILE     where the samples go (BUILD/bench/results.json)
  --from FILE     report saved samples, and run nothing
  --docs FILE.md  write the tables between the page's markers, and the chart to FILE.svg
  --build DIR     the build directory (RONDO_BUILD_DIR, or build)

BENCH_LIBUV names a directory with another libuv.so.1, and BENCH_NODE another Node.
The exit status is 1 if a contender failed, but not if it only missed a goal.`;

const OPTIONS = /** @type {const} */ ({
  help: { type: 'boolean' },
  list: { type: 'boolean' },
  only: { type: 'string' },
  rounds: { type: 'string' },
  scale: { type: 'string' },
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

/** @type {(setup: Setup, row: Row, scale: number) => void} */
function printCommands(setup, row, scale) {
  /** @param {string} word */
  const quote = (word) => (/^[\w./=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  for (const [contender, lines] of rowCommands(setup, row, scale)) {
    console.log(`# ${row.name}, ${contender}`);
    for (const line of lines) console.log(line.map(quote).join(' '));
  }
}

/** @type {(setup: Setup, rows: Row[], options: { rounds: number, scale: number }) => Report} */
function measure(setup, rows, options) {
  const used = new Set(rows.flatMap((row) => row.contenders));
  const needs = [setup.load, ...[...used].flatMap((name) => setup.contenders[name].needs)];
  const missing = needs.find((file) => !fs.existsSync(file));
  if (missing) throw new Error(`${missing} is missing; \`make bench\` builds and installs it`);

  const { libuv, node } = setup.contenders;
  const versions = [`Linux ${os.release()}`];
  if (used.has('libuv')) {
    versions.push(`libuv ${execute([...libuv.command, 'version', '1', '1', '0', setup.data])}`);
  }
  if (used.has('node')) versions.push(`Node ${execute([node.command[0], '--version'])}`);
  const machine = `${os.cpus().length} CPUs (${os.cpus()[0].model})`;
  console.log(conditions({ machine, versions, ...options }));

  const results = rows.map((row) => {
    const result = measureRow(setup, row, options);
    console.log(terminalRow(result));
    return result;
  });
  return { machine, versions, ...options, results };
}

/** @type {(report: Report, page: string) => void} */
function writeDocs(report, page) {
  const [start, end] = ['<!-- figures -->', '<!-- end of figures -->'];
  const text = fs.readFileSync(page, 'utf8');
  const [from, to] = [text.indexOf(start), text.indexOf(end)];
  if (from < 0 || to < from) throw new Error(`${page} needs the lines ${start} and ${end}`);
  const image = `${path.parse(page).name}.svg`;
  const figures = `![The ratios of the tables below](${image})\n\n${markdown(report)}`;
  fs.writeFileSync(path.join(path.dirname(page), image), chart(report));
  fs.writeFileSync(page, `${text.slice(0, from)}${start}\n\n${figures}\n\n${text.slice(to)}`);
}

function main() {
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
  if (!Number.isFinite(scale) || scale <= 0) throw new Error('--scale takes a factor, such as 0.1');

  /** @type {Report} */
  let report;
  if (values.from) {
    report = JSON.parse(fs.readFileSync(values.from, 'utf8'));
    console.log([conditions(report), ...report.results.map(terminalRow)].join('\n'));
  } else {
    const build = values.build ?? process.env.RONDO_BUILD_DIR ?? path.join(__dirname, '../build');
    const setup = findSetup(build);
    const rows = chooseRows(setup, positionals, values.only?.split(',') ?? []);
    if (rows.length === 0) throw new Error('none of those rows has those contenders');
    fs.mkdirSync(setup.data, { recursive: true });
    if (values.commands) return rows.forEach((row) => printCommands(setup, row, scale));
    const saved = values.save ?? path.join(setup.data, '../results.json');
    fs.accessSync(path.dirname(saved), fs.constants.W_OK);
    // Node would spend most of its start on these, which would hide what rondo adds.
    delete process.env.NODE_EXTRA_CA_CERTS;
    report = measure(setup, rows, { rounds, scale });
    fs.writeFileSync(saved, `${JSON.stringify(report)}\n`);
  }
  console.log(`\n${terminalSummary(report.results)}`);
  if (values.docs) writeDocs(report, values.docs);
  if (report.results.some(({ failures }) => Object.keys(failures).length > 0)) process.exitCode = 1;
}

try {
  main();
} catch (error) {
  console.error(`bench: ${/** @type {Error} */ (error).message}`);
  process.exitCode = 2;
}
