'use strict';
// The workloads for Node. The arguments and the output are those of the C contenders.

const assert = require('node:assert/strict');
const { execFile, execFileSync } = require('node:child_process');
const { EventEmitter } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const net = require('node:net');
const path = require('node:path');
const { pipeline } = require('node:stream');
const { promisify } = require('node:util');
const { count, directory, measure, measureChains, name, serve, width } = require('../harness/workload');

const page = Buffer.alloc(4096, 'The quick brown fox. ');
const pagePath = path.join(directory, 'page.html');
const FILES_PER_DIRECTORY = 20;

/**
 * Also gives how many times as long the operation takes as its synchronous form.
 * @param {(done: () => void) => void} operation
 * @param {() => void} synchronous
 */
async function measureAgainstSync(operation, synchronous) {
  const figures = await measureChains(operation);
  if (width > 1) return figures;
  /** @param {number} total */
  const repeat = async (total) => {
    for (let i = 0; i < total; i++) synchronous();
  };
  await repeat(count / 10);
  const floor = await measure(() => repeat(count));
  return { ...figures, times: figures.elapsed / floor.elapsed };
}

/**
 * Makes a directory of inputs, unless an earlier run has.
 * @param {(root: string) => void} fill
 */
function fixture(fill) {
  const root = path.join(directory, `${name}-${count}`);
  if (!fs.existsSync(root)) {
    const draft = fs.mkdtempSync(root);
    fill(draft);
    fs.renameSync(draft, root);
  }
  return root;
}

/**
 * Writes a tree in which each directory has up to eight others.
 * @param {string} root
 * @param {number} files
 */
function writeTree(root, files) {
  for (let i = 0; i < files; i++) {
    const parent = path.join(root, ...Math.floor(i / FILES_PER_DIRECTORY).toString(8));
    fs.mkdirSync(parent, { recursive: true });
    fs.writeFileSync(path.join(parent, `${i}.js`), page);
  }
}

/**
 * Adds up the sizes of a tree's files, one `await` after another.
 * @param {string} root
 * @returns {Promise<number>}
 */
async function treeSize(root) {
  let size = 0;
  for (const entry of await fs.promises.readdir(root, { withFileTypes: true })) {
    const child = path.join(root, entry.name);
    size += entry.isDirectory() ? await treeSize(child) : (await fs.promises.stat(child)).size;
  }
  return size;
}

/** @type {http.RequestListener} */
function sendFile(request, response) {
  const file = path.join(directory, path.basename(request.url ?? ''));
  fs.stat(file, (error, stat) => {
    if (error) return void response.writeHead(404).end();
    response.writeHead(200, { 'Content-Type': 'text/html', 'Content-Length': stat.size });
    if (response.destroyed) return; // wrk has gone.
    pipeline(fs.createReadStream(file), response, () => {});
  });
}

/**
 * @param {http.IncomingMessage} request
 * @param {http.ServerResponse} response
 */
async function greetAfterAwaits(request, response) {
  const user = await Promise.resolve({ name: request.headers.host });
  const greeting = await Promise.resolve(`Hello, ${user.name}!\n`);
  response.end(greeting);
}

/** Installs `count` tarballs of 50 files each, with an empty cache and no network. */
async function npmInstall() {
  const files = 50;
  const names = Array.from({ length: count }, (_, i) => `package-${i}`);
  const tarballs = fixture((root) => {
    writeTree(path.join(root, 'package/lib'), files);
    for (const packageName of names) {
      const manifest = JSON.stringify({ name: packageName, version: '1.0.0' });
      fs.writeFileSync(path.join(root, 'package/package.json'), manifest);
      execFileSync('tar', ['czf', `${packageName}.tgz`, 'package'], { cwd: root });
    }
  });
  const project = fs.mkdtempSync(path.join(directory, 'project-'));
  const command = [
    path.join(directory, '../peers/node_modules/npm/bin/npm-cli.js'),
    ...['install', '--offline', '--no-audit', '--no-fund', '--no-update-notifier'],
    ...['--prefix', project, '--cache', path.join(project, 'cache')],
    ...names.map((packageName) => path.join(tarballs, `${packageName}.tgz`)),
  ];
  const figures = await measure(() => promisify(execFile)(process.execPath, command));
  for (const packageName of names) {
    const installed = path.join(project, 'node_modules', packageName, 'lib');
    assert.equal(await treeSize(installed), files * page.length);
  }
  fs.rmSync(project, { recursive: true });
  return figures;
}

/** What a small test does: ten requests, two at a time, to a server of its own that reads a file. */
function shortTest() {
  const server = http.createServer(sendFile).listen(0, '127.0.0.1', async () => {
    const { port } = /** @type {net.AddressInfo} */ (server.address());
    const url = `http://127.0.0.1:${port}/${path.basename(pagePath)}`;
    const check = async () => {
      const response = await new Promise((resolve) => http.get(url, { agent: false }, resolve));
      assert(page.equals(Buffer.concat(await response.toArray())));
    };
    for (let i = 0; i < 5; i++) await Promise.all([check(), check()]);
    server.close();
  });
}

/** Gives one emitter `count` listeners, a hundred in each turn, and calls them all in ten more turns. */
async function manyListeners() {
  const emitter = new EventEmitter().setMaxListeners(0);
  let calls = 0;
  for (let i = 0; i < count; i++) {
    emitter.on('news', () => void calls++);
    if (i % 100 === 0) await new Promise(setImmediate);
  }
  for (let i = 0; i < 10; i++) await new Promise((done) => setImmediate(() => done(emitter.emit('news'))));
  assert.equal(calls, 10 * count);
}

function hourOfTimers() {
  const end = Date.now() + 3_600_000;
  const timer = setInterval(() => Date.now() >= end && clearInterval(timer), 100);
}

/** @type {Record<string, () => Promise<object> | void>} */
const workloads = {
  stat: () =>
    measureAgainstSync(
      (done) =>
        fs.stat(pagePath, (error, stat) => {
          assert(!error && stat.size === page.length);
          done();
        }),
      () => assert(fs.statSync(pagePath).size === page.length),
    ),
  readfile: () =>
    measureAgainstSync(
      (done) =>
        fs.readFile(pagePath, (error, data) => {
          assert(!error && data.equals(page));
          done();
        }),
      () => assert(fs.readFileSync(pagePath).equals(page)),
    ),
  immediates: () => measureChains((done) => setImmediate(done)),
  ticks: () => measureChains((done) => process.nextTick(done)),
  promises: () => measureChains((done) => Promise.resolve(1).then(done)),
  spawn: () =>
    measureChains((done) =>
      execFile('/bin/echo', ['hello'], (error, output) => {
        assert(!error && output === 'hello\n');
        done();
      }),
    ),
  echo: () => serve(net.createServer((socket) => socket.on('data', (data) => socket.write(data)))),
  http: () => serve(http.createServer((_, response) => response.end('Hello, world!\n'))),
  'http-await': () => serve(http.createServer(greetAfterAwaits)),
  'static-files': () => serve(http.createServer(sendFile), path.basename(pagePath)),
  walk: async () => {
    const root = fixture((draft) => writeTree(draft, count));
    return measure(async () => assert.equal(await treeSize(root), count * page.length));
  },
  listeners: () => measure(manyListeners),
  'npm-install': npmInstall,
  'short-test': shortTest,
  hour: hourOfTimers,
};

fs.writeFileSync(pagePath, page);
const workload = workloads[name] ?? require('./services')[name];
Promise.resolve(workload()).then((figures) => figures && console.log(JSON.stringify(figures)));
