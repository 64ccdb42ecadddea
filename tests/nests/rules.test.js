'use strict';
// The comparison is only as strong as its rules, so each must catch the fault that it is for.

const assert = require('node:assert/strict');
const { test } = require('node:test');

const { NODE, RONDO, brokenRule } = require('./rules');

// "@5" moves the clock to 5 ms.
function logOf(text) {
  let time = 0;
  return `main, ${text}`.split(', ').map((entry) => {
    const [event, at] = entry.split(' @');
    if (at) time = at * 1000;
    return { time, event };
  });
}

const illegal = {
  'immediates out of order': 'immediate 1, immediate 2, run 2, run 1',
  'equal timers out of order': 'timer 1 1, timer 2 0, run 2 @5, run 1',
  'an interval before an equal timer from its callback':
    'timer 1 1, run 1 @1, timer 2 1, again 1, run 1 @5, cancel 1, run 2',
  'a timer between two immediates': 'immediate 1, immediate 2, timer 3 1, run 1, run 3 @1, run 2',
  'a read between two immediates': 'immediate 1, immediate 2, read 3, run 1, run 3, run 2',
  'a timer before an immediate from poll': 'read 1, run 1, timer 2 1, immediate 3, run 2 @5, run 3',
  'a read in the poll that started it': 'read 1, run 1, read 2, immediate 3, run 2, run 3',
  'an immediate in the check phase that set it':
    'immediate 1, run 1, timer 2 1, immediate 3, blocked @5, run 3, run 2',
  'a timer in the phase that started it': 'timer 1 1, run 1 @1, timer 2 1, immediate 3, run 2 @3, run 3',
  'a read before an overdue timer': 'timer 1 1, read 2, blocked @5, run 2, run 1',
  'an early timer': 'timer 1 5, run 1 @2',
  'a cancelled timer that runs': 'timer 1 1, cancel 1, run 1 @1',
  'a callback that runs twice': 'read 1, run 1, run 1',
  'a callback that is lost': 'immediate 1',
};

const legalOnlyOnNode = {
  'timers out of the order of their deadlines': 'timer 1 1, timer 2 3, run 2 @5, run 1',
  'a timer that is a little early': 'timer 1 2, run 1 @1.5',
};

const legal = {
  'a timer before an immediate from the main code': 'immediate 1, timer 2 1, run 2 @1, run 1',
  'an immediate before a timer from the main code': 'immediate 1, timer 2 1, run 1, run 2 @1',
  'reads in any order': 'read 1, read 2, run 2, run 1',
  'a read from an earlier poll before an immediate':
    'read 1, read 2, run 1, read 3, run 2, immediate 4, run 3, run 4',
};

for (const [cases, onNode, onRondo] of [
  [illegal, false, false],
  [legalOnlyOnNode, true, false],
  [legal, true, true],
]) {
  for (const [name, text] of Object.entries(cases)) {
    test(`${name} is ${onNode ? '' : 'il'}legal on Node, ${onRondo ? '' : 'il'}legal in C`, () => {
      assert.equal(brokenRule(logOf(text), NODE) === undefined, onNode);
      assert.equal(brokenRule(logOf(text), RONDO) === undefined, onRondo);
    });
  }
}
