'use strict';
// Tells from the program's source that a function can be handed over at one call and nowhere else.

const { readFileSync } = require('node:fs');
const stack = require('../shared/stack.js');

const NAME = String.raw`[\p{ID_Continue}$]+`;
const NAMED_FUNCTION = new RegExp(String.raw`^(?:async\s+)?function\b[\s*]*(${NAME})`, 'u');
// What stands before a function that is declared, and not exported, with the name of its constant.
const DECLARATION = new RegExp(String.raw`(?:[;{}]|^)\s*(?:const\s+(${NAME})\s*=\s*)?$`, 'u');
const LONGEST_LEAD = 2000;

/**
 * Whether what follows this text is an argument of the call that it begins with.
 * @param {string} lead
 */
function leadsToArgument(lead) {
  if (lead.length > LONGEST_LEAD) return false;
  let earlier = /^\w+\((.*)$/s.exec(lead)?.[1];
  if (earlier === undefined) return false;
  for (let before; before !== earlier; ) [before, earlier] = [earlier, earlier.replace(/\([^()]*\)/g, '')];
  return !/[()]/.test(earlier) && /(^|,)$/.test(earlier.trimEnd());
}

/**
 * Where a name stands as a word, be it in code, a comment or a string, but not as a property.
 * @param {string} source
 * @param {string} name
 */
function mentions(source, name) {
  const word = String.raw`(?<![\p{ID_Continue}$]|[\w)\]?]\.)${name.replaceAll('$', '\\$')}(?![\p{ID_Continue}$])`;
  return [...source.matchAll(new RegExp(word, 'gu'))].map((match) => match.index);
}

/**
 * Whether the function with this text is written in the call, or declared for that call alone.
 * @param {string} text
 * @param {stack.Place} call
 */
function isSoleSite(text, call) {
  let source = '';
  try {
    source = readFileSync(stack.pathOf(call.file), 'utf8');
  } catch {
    return false;
  }
  const at = source.indexOf(text);
  if (!text || at < 0 || at !== source.lastIndexOf(text)) return false;
  /** @param {number} index */
  const isArgument = (index) => index > call.position && leadsToArgument(source.slice(call.position, index));

  // A function with a name can hand itself over again.
  const ownName = NAMED_FUNCTION.exec(text)?.[1];
  if (isArgument(at)) return !ownName || mentions(text, ownName).length === 1;

  const declared = DECLARATION.exec(source.slice(source.lastIndexOf('\n', at) + 1, at).slice(-LONGEST_LEAD));
  if (!declared || Boolean(declared[1]) === Boolean(ownName)) return false;
  const uses = mentions(source, declared[1] ?? ownName);
  return uses.length === 2 && uses.some(isArgument);
}

module.exports = { isSoleSite };
