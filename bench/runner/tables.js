'use strict';
// Results as text for a terminal, and as Markdown.

const { groups } = require('./rows');
const { standings } = require('./verdict');

/**
 * @typedef {import('./measure').Result} Result
 * @typedef {import('./verdict').Standing} Standing
 *
 * @typedef {object} Report a run as it is saved
 * @property {string} machine
 * @property {string[]} versions
 * @property {number} rounds
 * @property {number} scale
 * @property {Result[]} results
 */

const METRIC_NAMES = {
  cpu: 'CPU',
  elapsed: 'elapsed',
  p99: 'p99',
  bytes: 'memory',
  wakeups: 'wake-ups',
  growth: 'growth',
};

/** @param {number} value */
const digits = (value) => value.toLocaleString('en', { maximumSignificantDigits: 3 });

/** @type {(metric: Result['metric'], value: number) => string} */
function quantity(metric, value) {
  if (metric === 'wakeups') return digits(value);
  if (metric === 'growth') return `${digits(value)}×`;
  if (metric === 'bytes') return `${digits(value)} B`;
  if (value >= 1e6) return `${digits(value / 1e6)} ms`;
  return value >= 1e3 ? `${digits(value / 1e3)} µs` : `${digits(value)} ns`;
}

/** @param {Result} result */
function goalText({ goal, metric }) {
  if (goal?.ratio !== undefined) return `≥ ${digits(goal.ratio)}×`;
  if (goal?.extra !== undefined) return `≤ +${quantity(metric, goal.extra)}`;
  return goal?.limit === undefined ? '' : `≤ ${quantity(metric, goal.limit)}`;
}

/** @param {Standing} standing */
const ratioText = ({ ratio }) =>
  ratio ? `${digits(ratio.median)}× (${digits(ratio.low)}–${digits(ratio.high)})` : '';

/** @param {Standing} standing */
const verdictText = ({ verdict, misses }) =>
  verdict === 'missed' ? `missed ${misses.join(', ')}` : verdict;

/** @param {Omit<Report, 'results'>} report */
const conditions = ({ machine, versions, rounds, scale }) =>
  `${machine}; ${versions.join(', ')}; rounds: ${rounds}, scale: ${scale}.`;

/** @param {Result} result */
function terminalRow(result) {
  const goal = result.goal ? `, goal ${goalText(result)}` : '';
  const lines = standings(result).map((standing) => {
    const { contender, figure } = standing;
    const text = figure
      ? quantity(result.metric, figure.median).padStart(9) +
        `   ${ratioText(standing).padEnd(24)}${verdictText(standing)}`
      : `failed: ${result.failures[contender].replaceAll('\n', '\n    ')}`;
    return `  ${contender.padEnd(15)}${text}`.trimEnd();
  });
  return [`${result.name} (${METRIC_NAMES[result.metric]}${goal})`, ...lines].join('\n');
}

/** @param {Result[]} results */
function terminalSummary(results) {
  const lines = results.flatMap((result) => {
    const short = standings(result).filter(({ verdict }) => /missed|failed/.test(verdict));
    const texts = short.map((standing) => `${standing.contender} ${verdictText(standing)}`);
    return short.length > 0 ? [`  ${result.name}: ${texts.join('; ')}`] : [];
  });
  const heading = `Rows that missed a goal or failed: ${lines.length} of ${results.length}`;
  return [heading, ...lines].join('\n');
}

/** @type {(result: Result, standing: Standing | undefined) => string} */
function markdownCell(result, standing) {
  if (!standing?.figure) return standing?.verdict ?? '';
  const byRatio = standing.ratio && result.goal?.extra === undefined;
  const text = byRatio ? ratioText(standing) : quantity(result.metric, standing.figure.median);
  return standing.verdict === 'missed' ? `${text} **${verdictText(standing)}**` : text;
}

/** @param {Result[]} results */
function markdownTable(results) {
  const columns = [...new Set(results.flatMap((result) => Object.keys(result.samples)))];
  const head = ['Row', 'Figure', 'Goal', ...columns];
  const body = results.map((result) => {
    const byName = new Map(standings(result).map((standing) => [standing.contender, standing]));
    const cells = columns.map((name) => markdownCell(result, byName.get(name)));
    return [result.name, METRIC_NAMES[result.metric], goalText(result), ...cells];
  });
  return [head, head.map(() => '---'), ...body].map((row) => `| ${row.join(' | ')} |`).join('\n');
}

/** @param {Report} report */
function markdown(report) {
  const sections = Object.entries(groups).flatMap(([group, { title }]) => {
    const results = report.results.filter((result) => result.group === group);
    const baselines = [...new Set(results.map((result) => result.baseline))];
    const tables = baselines.map((baseline) =>
      markdownTable(results.filter((result) => result.baseline === baseline)),
    );
    return results.length > 0 ? [`### ${title}`, ...tables] : [];
  });
  return [conditions(report), ...sections].join('\n\n');
}

module.exports = { conditions, digits, markdown, terminalRow, terminalSummary };
