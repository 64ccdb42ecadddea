'use strict';
// Results as text for a terminal, and as Markdown.

const { spread, standings } = require('./verdict');

/**
 * @typedef {import('./measure').Result} Result
 * @typedef {import('./verdict').Standing} Standing
 *
 * @typedef {object} Report a run as it is saved
 * @property {string} machine
 * @property {string[]} versions
 * @property {number} rounds
 * @property {number} maxRounds
 * @property {number} scale
 * @property {number[]} wakeups what waking a thread cost before each row, in nanoseconds
 * @property {Result[]} results
 */

const METRIC_NAMES = {
  cpu: 'CPU',
  elapsed: 'elapsed',
  p99: 'p99',
  slowest: 'slowest',
  bytes: 'memory',
  wakeups: 'wake-ups',
  times: 'factor',
};

/** @param {number} value */
const digits = (value) => value.toLocaleString('en', { maximumSignificantDigits: 3 });

/** @type {(metric: Result['metric'], value: number) => string} */
function quantity(metric, value) {
  if (metric === 'wakeups') return digits(value);
  if (metric === 'times') return `${digits(value)}×`;
  if (metric === 'bytes') return `${digits(value)} B`;
  if (Math.abs(value) >= 1e6) return `${digits(value / 1e6)} ms`;
  return Math.abs(value) >= 1e3 ? `${digits(value / 1e3)} µs` : `${digits(value)} ns`;
}

/** @param {Result} result */
function goalText({ goal, metric }) {
  if (goal?.ratio !== undefined) return `≥ ${digits(goal.ratio)}×`;
  if (goal?.extra !== undefined) return `≤ +${quantity(metric, goal.extra)}`;
  return goal?.limit === undefined ? '' : `≤ ${quantity(metric, goal.limit)}`;
}

/** @type {(result: Result, standing: Standing) => string} */
function comparison({ metric }, { ratio, extra }) {
  /** @param {number} value */
  const signed = (value) => `${value < 0 ? '' : '+'}${quantity(metric, value)}`;
  if (extra) return `${signed(extra.median)} (${signed(extra.low)} to ${signed(extra.high)})`;
  return ratio ? `${digits(ratio.median)}× (${digits(ratio.low)}–${digits(ratio.high)})` : '';
}

/** @param {Standing} standing */
const verdictText = ({ verdict, close }) => (close ? `${verdict}, within noise` : verdict);

/** @param {Result} result */
const roundsOf = ({ samples }) => Math.max(...Object.values(samples).map((own) => own.length));

/** @param {Report} report */
function conditions({ machine, versions, scale, wakeups }) {
  const wakeup = quantity('elapsed', spread(wakeups).median);
  const [least, most] = [Math.min, Math.max].map((end) => quantity('elapsed', end(...wakeups)));
  return (
    `${machine}; ${versions.join(', ')}${scale === 1 ? '' : `; scale ${scale}`}.\n` +
    `Waking a thread took ${wakeup} (${least} to ${most}). ` +
    'The gains on files, pool jobs and wake-ups follow that cost.'
  );
}

/** @param {Result} result */
function terminalRow(result) {
  const goal = result.goal ? `, goal ${goalText(result)}` : '';
  const lines = standings(result).map((standing) => {
    const { contender, figure } = standing;
    const text = figure
      ? quantity(result.metric, figure.median).padStart(9) +
        `   ${comparison(result, standing).padEnd(24)} ${verdictText(standing)}`
      : `failed: ${result.failures[contender].replaceAll('\n', '\n    ')}`;
    return `  ${contender.padEnd(19)}${text}`.trimEnd();
  });
  const heading = `${result.name} (${METRIC_NAMES[result.metric]}${goal}, ${roundsOf(result)} rounds)`;
  return [heading, ...lines].join('\n');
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
  const text = comparison(result, standing) || quantity(result.metric, standing.figure.median);
  return standing.verdict === 'missed' ? `${text} **${verdictText(standing)}**` : text;
}

/** @param {Result[]} results */
function markdownTable(results) {
  const columns = [...new Set(results.flatMap((result) => Object.keys(result.samples)))];
  const head = ['Row', 'Figure', 'Goal', 'Rounds', ...columns];
  const body = results.map((result) => {
    const byName = new Map(standings(result).map((standing) => [standing.contender, standing]));
    const cells = columns.map((name) => markdownCell(result, byName.get(name)));
    return [result.name, METRIC_NAMES[result.metric], goalText(result), roundsOf(result), ...cells];
  });
  return [head, head.map(() => '---'), ...body].map((row) => `| ${row.join(' | ')} |`).join('\n');
}

/** @param {Report} report */
function markdown(report) {
  const baselines = [...new Set(report.results.map((result) => result.baseline))];
  const tables = baselines.map((baseline) =>
    markdownTable(report.results.filter((result) => result.baseline === baseline)),
  );
  return [...tables, conditions(report)].join('\n\n');
}

module.exports = { conditions, digits, markdown, terminalRow, terminalSummary };
