'use strict';
// The ratios as an SVG bar chart on a logarithmic axis.

const { groups } = require('./rows');
const { digits } = require('./tables');
const { standings } = require('./verdict');

const SERIES = [
  { label: 'rondo run', colour: '#2f81f7', contenders: ['layer-uring', 'node-uring', 'node26-uring'] },
  { label: "rondo's API", colour: '#e8710a', contenders: ['api-uring'] },
  { label: 'libev', colour: '#7d8590', contenders: ['libev'] },
  { label: 'libevent', colour: '#b1b8c0', contenders: ['libevent'] },
];
const [WIDTH, LEFT, RIGHT, TOP, BAR, GAP] = [760, 160, 700, 76, 12, 9];

/** @type {(paper: string, ink: string, grid: string) => string} */
const theme = (paper, ink, grid) =>
  `.paper{fill:${paper}} text{fill:${ink}} .mark{stroke:${ink}} .grid{stroke:${grid}}`;

// The chart has its own background, because a page's theme need not be the browser's.
const STYLE = `svg{font-family:sans-serif;font-size:12px} ${theme('#fff', '#1f2328', '#d8dee4')}
@media (prefers-color-scheme:dark){${theme('#0d1117', '#e6edf3', '#30363d')}}`;

/** @type {(x: number, y: number, content: string, attributes?: string) => string} */
const text = (x, y, content, attributes = '') =>
  `<text x="${x}" y="${y}" ${attributes}>${content}</text>`;

/** @type {(x1: number, y1: number, x2: number, y2: number, kind: string) => string} */
const line = (x1, y1, x2, y2, kind) => `<path class="${kind}" d="M${x1} ${y1}L${x2} ${y2}"/>`;

/** @type {(x1: number, x2: number, y: number, colour: string) => string} */
const bar = (x1, x2, y, colour) =>
  `<path fill="${colour}" d="M${x1} ${y}H${x2}v${BAR - 1}H${x1}z"/>`;

/** @param {import('./measure').Result} result */
function bars(result) {
  return standings(result).flatMap(({ contender, ratio }) => {
    const series = SERIES.find(({ contenders }) => contenders.includes(contender));
    return series && ratio ? [{ colour: series.colour, ...ratio }] : [];
  });
}

/** @param {import('./tables').Report} report */
function chart(report) {
  const results = report.results.filter((result) => groups[result.group]?.charted);
  const powers = results.flatMap(bars).flatMap(({ low, high }) => [low, high].map(Math.log2));
  const [first, last] = [Math.floor(Math.min(-1, ...powers)), Math.ceil(Math.max(1, ...powers))];
  /** @param {number} ratio */
  const x = (ratio) =>
    Math.round(LEFT + ((Math.log2(ratio) - first) / (last - first)) * (RIGHT - LEFT));

  const parts = [];
  let y = TOP;
  for (const [index, result] of results.entries()) {
    if (result.group !== results[index - 1]?.group) {
      parts.push(text(12, y + BAR, groups[result.group].charted ?? '', 'font-weight="bold"'));
      y += BAR + GAP;
    }
    const own = bars(result);
    const height = Math.max(own.length, 1) * BAR;
    parts.push(text(LEFT - 10, y + height / 2 + 4, result.name, 'text-anchor="end"'));
    for (const [i, { colour, median, low, high }] of own.entries()) {
      const top = y + i * BAR;
      parts.push(
        bar(x(1), x(median), top, colour),
        line(x(low), top + BAR / 2 - 0.5, x(high), top + BAR / 2 - 0.5, 'mark'),
        text(x(Math.max(high, 1)) + 5, top + BAR - 2, `${digits(median)}×`, 'font-size="10"'),
      );
    }
    y += height + GAP;
  }

  const axis = Array.from({ length: last - first + 1 }, (_, i) => 2 ** (first + i)).flatMap(
    (at) => [
      line(x(at), TOP, x(at), y, at === 1 ? 'mark' : 'grid'),
      text(x(at), TOP - 6, `${digits(at)}×`, 'text-anchor="middle"'),
    ],
  );
  const legend = SERIES.flatMap(({ label, colour }, i) => [
    bar(12 + i * 110, 24 + i * 110, 34, colour),
    text(30 + i * 110, 44, label),
  ]);
  const title =
    'Times faster than libuv or stock Node, on io_uring: the median and its interval';
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" viewBox="0 0 ${WIDTH} ${y + GAP}">`,
    `<title>${title}</title><style>${STYLE}</style>`,
    '<rect class="paper" width="100%" height="100%" rx="6"/>',
    text(12, 22, title, 'font-weight="bold"'),
    ...legend,
    ...axis,
    ...parts,
    '</svg>\n',
  ].join('\n');
}

module.exports = { chart };
