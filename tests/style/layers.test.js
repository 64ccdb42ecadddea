'use strict';
// Each layer includes only what lies below it. docs/architecture.md draws them.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');

const sourceDir = path.resolve(__dirname, '../..');

// The layers of the library, from the lowest up. Each may include those before it.
const library = ['base', 'os', 'backend', 'loop', 'pool', 'io', 'observe', 'schedule', 'search'].map((name) => `src/${name}`);

// What each directory may include, beside its own files and the system's.
const below = {
  include: [],
  ...Object.fromEntries(library.map((layer, index) => [layer, ['include', ...library.slice(0, index)]])),
  'src/base': [],
  // The files of src/ itself put the layers together, and nothing includes them.
  src: ['include'],
  uv: ['include'],
  node: ['include'],
  tap: ['include'],
  clock: ['include'],
  // `rondo info` makes the layer's own survey of a program.
  cli: ['include', 'uv/attach'],
  examples: ['include'],
};

const isIn = (file, directory) => file.startsWith(`${directory}/`);

function sourcesIn(directory) {
  return fs.readdirSync(path.join(sourceDir, directory), { withFileTypes: true }).flatMap((entry) => {
    const file = `${directory}/${entry.name}`;
    if (entry.name === 'node_modules') return [];
    return entry.isDirectory() ? sourcesIn(file) : /\.[ch]$/.test(file) ? [file] : [];
  });
}

const roots = new Set(Object.keys(below).map((layer) => layer.split('/')[0]));
const sources = new Set([...roots].flatMap(sourcesIn));

function includedBy(file) {
  const text = fs.readFileSync(path.join(sourceDir, file), 'utf8');
  return [...text.matchAll(/^# *include *(["<])(.*)[">]/gm)].flatMap(([, mark, name]) => {
    const places = [...(mark === '"' ? [path.dirname(file), file.split('/')[0]] : []), 'include', 'src', 'uv'];
    const found = places.map((place) => path.join(place, name)).find((each) => sources.has(each));
    assert.ok(found || mark === '<', `${file} includes ${name}, which is in no layer`);
    return found ?? [];
  });
}

test('each layer includes only what lies below it', () => {
  const upward = [...sources].flatMap((file) => {
    const layer = Object.keys(below).find((each) => isIn(file, each));
    assert.ok(layer, `${file} is in no layer`);
    const allowed = [layer, ...below[layer]];
    return includedBy(file)
      .filter((header) => !allowed.some((each) => isIn(header, each)))
      .map((header) => `${file} includes ${header}`);
  });
  assert.deepEqual(upward, []);
});

test('every header is included by something', () => {
  const included = new Set([...sources].flatMap(includedBy));
  assert.deepEqual([...sources].filter((file) => file.endsWith('.h') && !included.has(file)), []);
});
