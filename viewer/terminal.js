'use strict';
// What a terminal shows of one line of output, in which a progress bar may have gone back and forth.

// A control sequence, an operating system command, another escape, or a control character but tab.
const CONTROL = new RegExp(
  String.raw`\x1b\[([0-?]*)[ -/]*([@-~]|$)|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)?|\x1b[ -/]*.?|[\0-\x08\x0a-\x1f\x7f]`,
  'g',
);

/**
 * @param {string} line
 * @param {number} width what lies further right is dropped
 */
function asShown(line, width) {
  /** @type {string[]} */
  let cells = [];
  let column = 0;
  let done = 0;
  /** @param {number} end */
  function print(end) {
    for (const character of line.slice(done, end)) if (column++ < width) cells[column - 1] = character;
  }
  for (const { 0: code, 1: argument, 2: command, index } of line.matchAll(CONTROL)) {
    print(index);
    done = index + code.length;
    const count = Number(argument) || 1;
    if (code === '\r') column = 0;
    else if (code === '\b' || command === 'D') column = Math.max(0, column - count);
    else if (command === 'C') column += count;
    else if (command === 'G') column = count - 1;
    else if (command === 'K' && argument === '1') cells.fill(' ', 0, column + 1);
    else if (command === 'K' || command === 'J') cells = argument === '2' ? [] : cells.slice(0, column);
  }
  print(line.length);
  return Array.from(cells, (cell) => cell ?? ' ').join('');
}

module.exports = { asShown };
