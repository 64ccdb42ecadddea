'use strict';
// Writes a run's figures into the documentation.
//
// A page marks each place with `<!-- figures: GROUP -->` and `<!-- end of figures -->`. A place is
// renewed only if the run has that group, so the groups can be measured one at a time.

const fs = require('node:fs');
const path = require('node:path');
const { chart } = require('./chart');
const { groups } = require('./rows');
const { markdown } = require('./tables');

/** @typedef {import('./tables').Report} Report */

const PLACE = /(<!-- figures: (\S+) -->\n)[^]*?(<!-- end of figures -->)/g;

/**
 * @param {Report} report
 * @param {string} root the checkout whose pages are to be renewed
 */
function writeDocs(report, root) {
  /** @param {string} group */
  const resultsOf = (group) => report.results.filter((result) => result.group === group);
  const page = path.join(root, 'docs/performance.md');
  const text = fs.readFileSync(page, 'utf8').replace(PLACE, (old, start, group, end) => {
    const results = resultsOf(group);
    return results.length > 0 ? `${start}\n${markdown({ ...report, results })}\n\n${end}` : old;
  });
  fs.writeFileSync(page, text);

  const charted = Object.keys(groups).filter((group) => groups[group].charted);
  if (charted.every((group) => resultsOf(group).length > 0)) {
    fs.writeFileSync(path.join(root, 'docs/performance.svg'), chart(report));
  }
}

module.exports = { writeDocs };
