'use strict';
// The directory in which a program runs: what it holds at first, and what it holds in the end.

const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');

const PAGE = 4096;

// The names that programs use. The first five exist.
const NAMES = ['small', 'large', 'link', 'dir', 'dir/inner', 'new', 'other', 'dir/new'];

// The descriptors that all the threads of a program share.
const DESCRIPTORS = [
  ['small', 'r+'],
  ['large', 'r'],
  ['large', 'r+'],
  ['small', 'a+'],
];

// A file in which each byte of a record is the record's number.
const RECORDS = { count: 40, size: 16 * PAGE };

// O_DIRECT needs aligned memory, and WebAssembly's begins at a page.
let aligned;

// Writes records of whole pages, and leaves all, none or the first page of each in the cache.
function writeRecords(file, { count, size }, cache) {
  aligned ??= new WebAssembly.Memory({ initial: (RECORDS.count * RECORDS.size) / 65536 });
  const bytes = Buffer.from(aligned.buffer, 0, count * size);
  for (let record = 0; record < count; record++)
    bytes.fill(record, record * size, (record + 1) * size);

  const { O_CREAT, O_DIRECT, O_WRONLY } = fs.constants;
  try {
    fs.writeFileSync(file, bytes, { flag: O_CREAT | O_WRONLY | (cache === 'warm' ? 0 : O_DIRECT) });
  } catch (error) {
    if (error.code !== 'EINVAL') throw error;
    fs.writeFileSync(file, bytes); // This file system has no way around its cache.
  }
  if (cache !== 'partial') return;
  const fd = fs.openSync(file, 'r+');
  for (let at = 0; at < bytes.length; at += size) fs.writeSync(fd, bytes, at, PAGE, at);
  fs.closeSync(fd);
}

function prepare(directory, cache) {
  fs.mkdirSync(`${directory}/dir`, { recursive: true });
  fs.writeFileSync(`${directory}/small`, '0123456789'.repeat(10));
  fs.writeFileSync(`${directory}/dir/inner`, 'inner');
  fs.symlinkSync('small', `${directory}/link`);
  writeRecords(`${directory}/large`, { count: 2, size: 3 * PAGE }, cache);
  // The kernel also caches that a name is missing.
  if (cache !== 'cold') for (const name of NAMES) fs.existsSync(`${directory}/${name}`);
}

// Gives a descriptor. A process keeps one such file in each directory, since freeing its blocks is slow on some disks.
function openRecords(directory, cache) {
  const file = path.join(directory, `records-${process.pid}`);
  writeRecords(file, RECORDS, cache);
  return fs.openSync(file);
}

const digest = (bytes) => createHash('sha1').update(bytes).digest('hex').slice(0, 8);

const kindOf = (stats) => (stats.isFile() ? 'file' : stats.isDirectory() ? 'directory' : 'link');

// Gives the facts about each name, and removes the directory.
function takeFinalState(directory) {
  const facts = {};
  const visit = (prefix) => {
    for (const entry of fs.readdirSync(`${directory}/${prefix}`, { withFileTypes: true })) {
      const name = prefix + entry.name;
      const file = `${directory}/${name}`;
      facts[`final kind of ${name}`] = kindOf(entry);
      if (entry.isDirectory()) {
        visit(`${name}/`);
        continue;
      }
      if (entry.isFile()) {
        const bytes = fs.readFileSync(file);
        facts[`final size of ${name}`] = bytes.length;
        facts[`final bytes of ${name}`] = digest(bytes);
        facts[`final mode of ${name}`] = fs.statSync(file).mode.toString(8);
      }
      fs.unlinkSync(file);
    }
    fs.rmdirSync(`${directory}/${prefix}`);
  };
  visit('');
  return facts;
}

module.exports = {
  DESCRIPTORS,
  NAMES,
  RECORDS,
  digest,
  kindOf,
  openRecords,
  prepare,
  takeFinalState,
};
