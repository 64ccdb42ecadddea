'use strict';
// Describes and compares the library's ABI with abigail.
//
// The library's own debug information varies with the build type, holds its private structs, and
// lacks macros and most flags. So abidw reads a stand-in that is compiled from the public headers.
// That has a variable for each exported function and its version, each struct, and each constant.

const { execFileSync, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const includeDir = path.join(__dirname, '../../../include');
const baselineFile = path.join(__dirname, 'librondo.abi');

const output = (command, args, input) => execFileSync(command, args, { encoding: 'utf8', input });
const names = (text, pattern) => [...new Set([...text.matchAll(pattern)].map((match) => match[1]))].sort();

// Gives `use` the path of a file that lasts until it returns.
function withScratchFile(use) {
  const directory = fs.mkdtempSync(path.join(os.tmpdir(), 'rondo-abi-'));
  try {
    return use(path.join(directory, 'scratch'));
  } finally {
    fs.rmSync(directory, { recursive: true });
  }
}

function readLibrary(file) {
  const exported = output('nm', ['-D', '--defined-only', '--format=just-symbols', file]);
  return {
    soname: output('readelf', ['-d', file]).match(/\(SONAME\).*\[(.*)\]/)[1],
    symbols: names(exported, /^(rondo_.*)$/gm),
  };
}

// All public headers as one text, preprocessed but with their macros.
function readHeaders() {
  const headers = fs.readdirSync(path.join(includeDir, 'rondo')).filter((name) => name.endsWith('.h'));
  const includes = headers.map((name) => `#include <rondo/${name}>\n`);
  return output('cc', ['-E', '-P', '-dD', `-I${includeDir}`, '-xc', '-'], includes.join(''));
}

function standInSource(headers, symbols) {
  const code = headers.replace(/^#.*\n/gm, '');
  const macros = [...headers.matchAll(/^#define (RONDO_(?!API\b)\w+) +[^"\s].*\n/gm)];
  const constants = [...names(code, /\b(RONDO_\w+)/g), ...macros.map((match) => match[1])];
  return [
    code,
    ...headers.match(/^#(define|undef) .*/gm),
    ...symbols.map((symbol) => `__typeof__(${symbol.split('@')[0]}) *${symbol.replace(/\W+/g, '_')};`),
    ...names(code, /\b((?:struct|union) rondo_\w+) *\{/g).map((type) => `${type} *${type.replace(' ', '_')};`),
    ...constants.map((name) => `enum of_${name} { is_${name} = (int64_t)${name} } value_${name};`),
  ].join('\n');
}

// Gives abidw's XML.
function describe({ soname, symbols }, headers = readHeaders()) {
  return withScratchFile((standIn) => {
    const compile = ['-g', '-w', '-shared', '-fPIC', '-nostdlib', `-Wl,-soname,${soname}`];
    output('cc', [...compile, '-xc', '-', '-o', standIn], standInSource(headers, symbols));
    const plain = ['--no-corpus-path', '--no-comp-dir-path', '--no-show-locs', '--type-id-style', 'hash'];
    return output('abidw', [...plain, standIn]);
  });
}

// A struct that starts with its size may grow at its end. abidiff's own rule for that would also
// hide any other change to the struct, so the growth is cut off before it compares.
function withoutGrowth(current, baseline) {
  const sized = /(<class-decl name='rondo_\w+' size-in-bits=')\d+('[^>]*>\s*<data-member[^>]*>\s*<var-decl name='size'.*?<\/class-decl>)/gs;
  return current.replace(sized, (whole, start, rest) => {
    const oldSize = baseline.match(new RegExp(`${start}(\\d+)`))?.[1];
    if (!oldSize || parseInt(whole.slice(start.length)) < oldSize) return whole;
    const member = /<data-member[^>]* layout-offset-in-bits='(\d+)'>.*?<\/data-member>/gs;
    return start + oldSize + rest.replace(member, (text, offset) => (+offset < +oldSize ? text : ''));
  });
}

// Gives abidiff's report of what was removed or changed, or '' if there are only additions.
function breaches(baseline, current) {
  return withScratchFile((file) => {
    fs.writeFileSync(`${file}.old`, baseline);
    fs.writeFileSync(`${file}.new`, withoutGrowth(current, baseline));
    const args = ['--no-added-syms', '--no-architecture', '--no-default-suppression', `${file}.old`, `${file}.new`];
    const { error, status, stdout, stderr } = spawnSync('abidiff', args, { encoding: 'utf8' });
    if (error || status === null || status & 3) throw error ?? new Error(`abidiff failed: ${stderr}`);
    return status ? stdout : '';
  });
}

module.exports = { baselineFile, breaches, describe, readHeaders, readLibrary };
