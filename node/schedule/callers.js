'use strict';
// Whose code has called one of the functions that the agent stands in front of.

const stack = require('../shared/stack.js');

/** @typedef {'project' | 'package' | 'tool'} Owner A tool is Node itself, or a test runner. */

const DEPTH = 12;
const RUNNER = /^(vitest|vite-node|@vitest\/.+|tinypool|jest|jest-(circus|jasmine2|runner|runtime|worker)|@jest\/.+|mocha)$/;
// These only pass the program's call on.
const RELAY = /^node:crypto$/;

/** @type {Map<string, Owner>} */
const owners = new Map();

/** @param {stack.Frame} frame */
function ownerOf(frame) {
  const file = frame.getFileName() ?? '';
  let owner = owners.get(file);
  if (!owner) {
    const name = stack.packageOfFile(stack.pathOf(file));
    owner = !stack.isProgram(frame) || RUNNER.test(name) ? 'tool' : name ? 'package' : 'project';
    owners.set(file, owner);
  }
  return owner;
}

/** @param {stack.Frame} frame */
const counts = (frame) => stack.isNoPlumbing(frame) && !RELAY.test(frame.getFileName() ?? '');

/** @param {stack.Frame[]} frames */
function signatureOf(frames) {
  const own = frames.filter(stack.isProgram).slice(0, 4);
  return own.map((frame) => `${frame.getFileName()}:${frame.getPosition()}`).join();
}

/**
 * A package that the project has called counts as the project. `site` tells calls apart.
 * @param {Function} above
 * @returns {{owner: Owner, site: string}}
 */
function callerOf(above) {
  const frames = stack.capture(DEPTH, above).filter(counts);
  const index = frames.findIndex((frame) => ownerOf(frame) !== 'package');
  if (index < 0) return { owner: 'package', site: '' };
  if (ownerOf(frames[index]) === 'project') return { owner: 'project', site: signatureOf(frames) };
  return { owner: index > 0 && !stack.isProgram(frames[index]) ? 'package' : 'tool', site: '' };
}

/**
 * The same for a call that goes through Node's modules: a tool's only if a runner has made it.
 * @param {Function} above
 */
function originOf(above) {
  const frames = stack.capture(DEPTH, above);
  const innermost = frames.find(stack.isProgram);
  return { isRunner: innermost !== undefined && ownerOf(innermost) === 'tool', site: signatureOf(frames) };
}

const FREE_LOOKS = 256;
let turn = 0;

/**
 * A look at the stack costs microseconds, so in a hot loop ever fewer calls get one.
 * @returns {typeof callerOf} For the others, it gives the last owner and no site.
 */
function makeSampler() {
  let since = turn;
  let calls = 0;
  let skips = 0;
  /** @type {ReturnType<typeof callerOf>} */
  let last = { owner: 'tool', site: '' };
  return (above) => {
    if (since !== turn) [since, calls, skips] = [turn, 0, 0];
    calls++;
    if (skips-- > 0) return last;
    const caller = callerOf(above);
    last = { owner: caller.owner, site: '' };
    if (caller.owner === 'tool') calls = 0;
    skips = Math.floor((calls - FREE_LOOKS) / 16);
    return caller;
  };
}

/**
 * The project's line that has made the call, for a report.
 * @param {Function} above
 */
function placeOf(above) {
  const place = stack.projectSite(above);
  return place ? stack.describe(place) : '';
}

module.exports = { makeSampler, nextTurn: () => void turn++, originOf, placeOf };
