'use strict';
// Finds the line of the user's source for a position in the code that V8 runs.
//
// Each tool that transforms code (tsx, Vitest, Jest's transformers, tsc, Node itself) ends it with a
// `sourceMappingURL` comment. V8 keeps that URL with the script, however the script was loaded, and
// tells it for the frames on the stack. So a file's URL is noted while the file is on the stack, and
// its map is read only when a position in it is to be shown.

const { existsSync, readFileSync } = require('node:fs');
const { SourceMap } = require('node:module');
const path = require('node:path');
const { fileURLToPath } = require('node:url');

/**
 * @typedef {{file: string, line: number, column: number}} Position Both count from 1.
 * @typedef {{map: import('node:module').SourceMap, directory: string, root: string, texts: Map<string, unknown>}} LoadedMap
 * @typedef {{sourceMapUrl(file: string): string | undefined}} Addon
 */

const utf8 = new TextDecoder();

/** @type {Addon | undefined} */
let addon;
/** @type {Map<string, string>} By V8's name for a file; '' if it has no map. */
const urls = new Map();
/** @type {Map<string, LoadedMap | undefined>} */
const maps = new Map();
/** @type {Map<string, string>} By the path of a source that a position was mapped to. */
const sourceTexts = new Map();

/** @param {string} file As V8 names it. */
function pathOf(file) {
  if (!file.startsWith('file:///') || /%2f/i.test(file)) return file;
  return fileURLToPath(file);
}

/**
 * Notes the URL of a file's map. Without `url`, call it while the file is on the stack.
 * @param {string} file As V8 names it.
 * @param {string} [url]
 */
function note(file, url) {
  if (urls.has(file)) return;
  url ??= addon?.sourceMapUrl(file);
  if (url !== undefined) urls.set(file, url);
}

/** @param {string} file A path. */
function urlOnDisk(file) {
  try {
    return /\/\/# sourceMappingURL=(\S+)\s*$/.exec(readFileSync(file, 'utf8'))?.[1] ?? '';
  } catch {
    return '';
  }
}

/**
 * @param {string} file A path.
 * @param {string} url
 * @returns {LoadedMap | undefined} Undefined if the map is missing or damaged.
 */
function load(file, url) {
  try {
    const inline = /^data:[^,]*?(;base64)?,/.exec(url);
    const data = inline ? url.slice(inline[0].length) : '';
    const mapFile = inline ? file : resolve(path.dirname(file), url.startsWith('file:') ? url : decodeURI(url));
    const bytes = !inline ? readFileSync(mapFile) : inline[1] ? Buffer.from(data, 'base64') : Buffer.from(decodeURIComponent(data));
    const payload = JSON.parse(utf8.decode(bytes));
    /** @type {{sources?: string[], sourcesContent?: unknown[]}} */
    const { sources = [], sourcesContent } = payload;
    const texts = new Map(sources.map((source, index) => [source, sourcesContent?.[index]]));
    return { map: new SourceMap(payload), directory: path.dirname(mapFile), root: payload.sourceRoot ?? '', texts };
  } catch {
    return undefined;
  }
}

/**
 * A source of webpack's, such as `webpack://app/./src/a.ts`, is relative to a root that it does not name.
 * @param {string} directory
 * @param {string} name
 */
function resolve(directory, name) {
  if (name.startsWith('file:')) return pathOf(name);
  const bundled = /^\w+:\/\/[^/]*\/+(.*)/.exec(name);
  return bundled ? path.normalize(bundled[1]) : path.resolve(directory, name);
}

/** @type {(loaded: LoadedMap | undefined, at: Position) => Position} */
function apply(loaded, at) {
  /** @type {Partial<import('node:module').SourceMapping> | undefined} */
  const entry = loaded?.map.findEntry(at.line - 1, at.column - 1);
  if (!loaded || !entry?.originalSource) return at;
  const { root, directory } = loaded;
  const isAbsolute = /^(\/|\w+:\/\/)/.test(entry.originalSource);
  const file = resolve(directory, root && !isAbsolute ? `${root}/${entry.originalSource}` : entry.originalSource);
  // Many a package has maps without their sources. Its own line is then of more use.
  if (at.file.includes('/node_modules/') && !existsSync(file)) return at;
  const text = loaded.texts.get(entry.originalSource);
  if (typeof text === 'string') sourceTexts.set(file, text);
  return { file, line: (entry.originalLine ?? 0) + 1, column: (entry.originalColumn ?? 0) + 1 };
}

/**
 * The same position in the user's source, with a path for its file.
 * @param {Position} position As V8 gives it.
 */
function originalOf({ file, line, column }) {
  const at = { file: pathOf(file), line, column };
  if (!maps.has(file)) {
    const url = urls.get(file) ?? urlOnDisk(at.file);
    // The file has only been seen in an `await` further out, and may yet come on the stack.
    if (!url && !urls.has(file)) return at;
    maps.set(file, url ? load(at.file, url) : undefined);
  }
  return apply(maps.get(file), at);
}

/**
 * Maps each FILE:LINE:COLUMN in a text, such as an error's stack. Only files that were compiled
 * beforehand need this: a tool that transforms in memory maps the stacks of errors itself.
 * @param {string} text
 */
function mapText(text) {
  return text.replace(/(?<=^|\(|at (?:async )?)((?:file:\/\/)?\/[^\n]*):(\d+):(\d+)(?=\)?$)/gm, (whole, file, line, column) => {
    if (!urlOnDisk(pathOf(file))) return whole;
    const at = originalOf({ file, line: Number(line), column: Number(column) });
    return `${at.file}:${at.line}:${at.column}`;
  });
}

/** @param {Addon} given */
function start(given) {
  addon = given;
}

/**
 * The text that a map holds of a source, once a position has been mapped to it.
 * @param {string} file
 */
const sourceText = (file) => sourceTexts.get(file);

module.exports = { mapText, note, originalOf, pathOf, sourceText, start };
