'use strict';
// Each layer includes only what lies below it. docs/architecture.md draws them.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');

const sourceDir = path.resolve(__dirname, '../..');

// What each directory may include, beside its own files and the system's.
const library = ['include', 'src/base', 'src/os', 'src/backend', 'src/loop', 'src/pool'];
const below = {
  include: [],
  'src/base': [],
  'src/os': ['include', 'src/base'],
  'src/backend': ['include', 'src/base', 'src/os'],
  'src/loop': library,
  'src/pool': library,
  'src/io': library,
  'src/observe': [...library, 'src/io'],
  'src/schedule': [...library, 'src/io', 'src/observe'],
  uv: ['include'],
  node: ['include'],
  tap: ['include'],
  clock: ['include'],
  // `rondo info` makes the layer's own survey of a program.
  cli: ['include', 'uv/attach'],
  examples: ['include'],
};

// A new loop starts the observers that its environment asks for, so this file names them.
const starter = { file: 'src/loop/observer.c', may: ['src/observe', 'src/schedule'] };

// The loop and its I/O hand over to the scheduler at the points that this header declares.
const seam = { header: 'src/schedule/hooks.h', from: ['src/loop', 'src/pool', 'src/io'] };

const isIn = (file, directory) => file.startsWith(`${directory}/`);

function sourcesIn(directory) {
  return fs.readdirSync(path.join(sourceDir, directory), { withFileTypes: true }).flatMap((entry) => {
    const file = `${directory}/${entry.name}`;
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
    const allowed = [layer, ...below[layer], ...(file === starter.file ? starter.may : [])];
    return includedBy(file)
      .filter((header) => !allowed.some((each) => isIn(header, each)))
      .filter((header) => header !== seam.header || !seam.from.includes(layer))
      .map((header) => `${file} includes ${header}`);
  });
  assert.deepEqual(upward, []);
});

test('every header is included by something', () => {
  const included = new Set([...sources].flatMap(includedBy));
  assert.deepEqual([...sources].filter((file) => file.endsWith('.h') && !included.has(file)), []);
});
