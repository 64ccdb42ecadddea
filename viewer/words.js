'use strict';
// Numbers, durations and positions, as the page words them.

/** @import { Site } from './track.js' */

/** @param {number} value */
const number = (value) => value.toLocaleString('en-US');

/**
 * @param {number} amount
 * @param {string} noun
 */
const count = (amount, noun) => `${number(amount)} ${noun}${amount === 1 ? '' : 's'}`;

/** @param {number} microseconds */
function duration(microseconds) {
  const [size, unit] =
    microseconds < 999.5 ? [1, 'µs'] : microseconds < 999_500 ? [1e3, 'ms'] : [1e6, 's'];
  const value = microseconds / size;
  return `${Number(value.toFixed(value < 10 ? 1 : 0))}\u00a0${unit}`;
}

/** @param {string} file */
const baseName = (file) => (file.startsWith('node:') ? file : file.replace(/^.*\//s, ''));

/**
 * @param {string} [at]
 * @returns {Site | undefined}
 */
function siteOf(at) {
  if (!at) return undefined;
  const colon = at.lastIndexOf(':');
  return { file: at.slice(0, colon), line: Number(at.slice(colon + 1)) };
}

/** @param {Site} site */
const fileAndLine = (site) => `${baseName(site.file)}:${site.line}`;

/**
 * @param {string} text
 * @param {number} limit
 */
const shorten = (text, limit) =>
  text.length > limit ? `${text.slice(0, limit).replace(/[\ud800-\udbff]$/, '')}…` : text;

/** @param {Site} [site] */
const isInPackage = (site) => /(^|\/)node_modules\//.test(site?.file ?? '');

/** @param {Site} site */
const packageOf = ({ file }) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/s.exec(file)?.[1] ?? baseName(file);

/**
 * The line of an error's text that has its message. Node may put an excerpt of source before it.
 * @param {string} text
 */
const headline = (text) => (/^\w*(Error|Exception)\b.*/m.exec(text) ?? /.*/.exec(text))?.[0] ?? '';

module.exports = { baseName, count, duration, fileAndLine, headline, isInPackage, number, packageOf, shorten, siteOf };
