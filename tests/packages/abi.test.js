'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { describe, it } = require('node:test');

const { buildDir } = require('../support/rondo');
const abi = require('./abi/interface');
const { plainOnly } = require('./outside');

describe("the library's ABI", plainOnly, () => {
  const baseline = fs.readFileSync(abi.baselineFile, 'utf8');
  const library = abi.readLibrary(path.join(buildDir, 'librondo.so'));
  const headers = abi.readHeaders();
  const current = abi.describe(library, headers);

  it('has all that the baseline has, unchanged', () => {
    const report = abi.breaches(baseline, current);
    assert.ok(!report, `${report}\nUndo that, or see "The ABI" in docs/contributing.md.`);
  });

  it('is stored without a path', () => assert.doesNotMatch(baseline, /='[^']*\/[^']*'/));

  it('has every function that the headers declare', () => {
    const exported = library.symbols.map((symbol) => symbol.split('@')[0]);
    const declared = [...headers.matchAll(/visibility\("default"\)\)\)[^(;]*\b(rondo_\w+)\(/g)];
    assert.deepEqual(declared.map((match) => match[1]).sort(), exported.sort());
  });

  // What the check says of the ABI after each `from` in the headers has become its `to`.
  function afterEdit(edits, changes = {}) {
    const edited = edits.reduce((text, [from, to]) => {
      assert.match(text, from);
      return text.replace(from, to);
    }, headers);
    return abi.breaches(current, abi.describe({ ...library, ...changes }, edited));
  }

  const growOptions = [/\} rondo_loop_options;/, 'long later; $&'];

  it('may gain functions, constants, and fields at the end of a struct that has its size', () => {
    const edits = [growOptions, [/\} rondo_kind;/, 'RONDO_KIND_LATER $& int rondo_later(void);']];
    assert.equal(afterEdit(edits, { symbols: [...library.symbols, 'rondo_later@@RONDO_9'] }), '');
  });

  const withSymbols = (change) => ({ symbols: library.symbols.flatMap(change) });
  const forbidden = {
    'lose a function': [[], withSymbols((symbol) => (symbol.startsWith('rondo_stop@') ? [] : symbol))],
    'move a function to another version': [[], withSymbols((symbol) => symbol.replace(/^rondo_stop@.*/, '$&9'))],
    'change its soname': [[], { soname: 'librondo.so.9' }],
    'change a parameter': [[[/rondo_run_turn\(rondo_loop \*loop/, '$&, int more']]],
    "change a callback's parameter": [[[/(\(\*rondo_status_fn\)\(void \*context, )int/, '$1long']]],
    'change a flag': [[[/(RONDO_TCP_NO_DELAY = 1 << )2/, '$19']]],
    'change a macro': [[[/RONDO_HOST_SIZE 64/, 'RONDO_HOST_SIZE 65']]],
    'renumber an enum': [[[/RONDO_KIND_TICK,/, 'RONDO_KIND_LATER, $&']]],
    'grow a struct that lacks its size': [[[/\} rondo_stdio;/, 'long later; $&']]],
    'move a field while a struct grows': [[growOptions, [/(rondo_backend backend;)\s*(unsigned flags;)/, '$2 $1']]],
  };
  for (const [what, change] of Object.entries(forbidden)) {
    it(`may not ${what}`, () => assert.notEqual(afterEdit(...change), ''));
  }
});
