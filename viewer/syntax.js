'use strict';
// Tints the comments, strings and keywords of one line of JavaScript, TypeScript or C.

const { element } = require('./dom.js');

const KEYWORDS =
  'async await break case catch class const continue do else export extends finally for function ' +
  'if import interface let new return static struct switch throw try typedef var void while yield';

const TOKEN = new RegExp(
  [
    String.raw`(?<comment>//.*|/\*.*?(?:\*/|$)|^\s*\*(?:[ /].*|$))`,
    String.raw`(?<string>(?<quote>['"\x60])(?:\\.|[^\\])*?\k<quote>)`,
    String.raw`(?<![.$])\b(?:${KEYWORDS.replaceAll(' ', '|')})\b`,
  ].join('|'),
  'g',
);

/** @param {string} line */
function tint(line) {
  const parts = [];
  let done = 0;
  for (const { 0: text, index, groups } of line.matchAll(TOKEN)) {
    const type = groups?.comment ? 'comment' : groups?.string ? 'string' : 'keyword';
    parts.push(line.slice(done, index), element('span', type, text));
    done = index + text.length;
  }
  return [...parts, line.slice(done)];
}

module.exports = { tint };
