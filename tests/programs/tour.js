'use strict';
// Uses each part of Node that rests on libuv, and prints what it saw as JSON, which must be the same
// with and without rondo. The arguments are an empty directory and the addon.

const childProcess = require('node:child_process');
const cluster = require('node:cluster');
const crypto = require('node:crypto');
const dgram = require('node:dgram');
const dns = require('node:dns/promises');
const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const net = require('node:net');
const { text } = require('node:stream/consumers');
const { pipeline } = require('node:stream/promises');
const { promisify } = require('node:util');
const vm = require('node:vm');
const { Worker, isMainThread, parentPort } = require('node:worker_threads');
const zlib = require('node:zlib');

const [directory, addon] = process.argv.slice(2);
const host = '127.0.0.1';
const big = 'rondo '.repeat(300_000);
const digest = (data) => crypto.createHash('sha1').update(data).digest('hex');
const codeOf = (promise) => promise.then(String, (error) => error.code);
const relay = () => new Promise(require(addon));

async function listen(server, options) {
  await once(server.listen(options), 'listening');
  return server;
}

async function post(port, body, agent) {
  const [response] = await once(
    http.request({ host, port, agent, method: 'POST' }).end(body),
    'response',
  );
  return text(response);
}

const echoServer = () => http.createServer((request, response) => request.pipe(response));

const parts = {
  async http() {
    const server = await listen(echoServer(), { host, port: 0 });
    const { port } = server.address();
    const agent = new http.Agent({ keepAlive: true, maxSockets: 2 });
    const bodies = [big, ...Array.from({ length: 40 }, (_, i) => `body ${i}`)];
    const answers = await Promise.all(bodies.map((body) => post(port, body, agent)));
    agent.destroy();
    await new Promise((resolve) => server.close(resolve));
    return [digest(answers.join()), await codeOf(post(port, '', false))];
  },

  async children() {
    const child = childProcess.spawn('sh', ['-c', 'cat; exit 7']);
    child.stdin.end(big);
    const [output, [code]] = await Promise.all([text(child.stdout), once(child, 'close')]);
    const waiting = childProcess.spawn('cat');
    waiting.kill();
    return [
      digest(output),
      code,
      await once(waiting, 'close'),
      childProcess.execSync('cat', { input: 'in step', encoding: 'utf8' }),
      await codeOf(once(childProcess.spawn(`${directory}/missing`), 'spawn')),
    ];
  },

  async cluster() {
    const worker = cluster.fork();
    const [{ port }] = await once(worker, 'listening');
    const answer = await post(port, 'through a passed socket', false);
    worker.disconnect();
    return [answer, await once(worker, 'exit')];
  },

  async workers() {
    const worker = new Worker(__filename, { argv: [directory, addon] });
    const [answer] = await once(worker, 'message');
    return [answer, await worker.terminate()];
  },

  async files() {
    const watcher = fs.watch(directory);
    const changed = once(watcher, 'change');
    await fs.promises.writeFile(`${directory}/plain`, big);
    const event = await changed;
    watcher.close();
    await pipeline(
      fs.createReadStream(`${directory}/plain`),
      zlib.createGzip(),
      fs.createWriteStream(`${directory}/packed`),
    );
    return [
      event,
      digest(await promisify(zlib.gunzip)(await fs.promises.readFile(`${directory}/packed`))),
      await fs.promises.readdir(directory),
      await codeOf(fs.promises.stat(`${directory}/missing`)),
    ];
  },

  // From here on, libuv's releases differ from each other, and rondo must follow Node's own.
  async copies() {
    fs.writeFileSync(`${directory}/old`, '');
    fs.utimesSync(`${directory}/old`, 1000.1234567, 1000.1234567);
    await fs.promises.copyFile(`${directory}/old`, `${directory}/new`);
    const [old, copy] = ['old', 'new'].map((name) => fs.statSync(`${directory}/${name}`).mtimeMs);
    return [old, copy === old];
  },

  async unixSockets() {
    const path = `${directory}/socket`;
    const named = await listen(net.createServer(), { path, readableAll: true });
    const { mode } = fs.statSync(path);
    named.close();
    const name = `rondo-test-${String(process.pid).padStart(7, '0')}`;
    const greeter = net.createServer((socket) => socket.end('hello'));
    await listen(greeter, { path: `\0${name}` });
    const [, padding] = fs.readFileSync('/proc/net/unix', 'utf8').match(`@${name}(@*)\n`) ?? [];
    const greeting = await codeOf(text(net.connect(`\0${name}`)));
    greeter.close();
    return [mode, padding, greeting];
  },

  async datagrams() {
    const socket = dgram.createSocket('udp4');
    await once(socket.bind(0, host), 'listening');
    socket.send('to myself', socket.address().port, host);
    const [message] = await once(socket, 'message');
    socket.close();
    return [String(message), await dns.lookup('localhost', 4)];
  },

  async interruptions() {
    const alive = setInterval(() => {}, 1000);
    const caught = once(process, 'SIGUSR2');
    process.kill(process.pid, 'SIGUSR2');
    const signal = await caught;
    clearInterval(alive);
    const spin = async () => vm.runInThisContext('for (;;);', { timeout: 5 });
    return [signal, await codeOf(spin())];
  },

  addon: relay,
};

async function main() {
  const seen = {};
  for (const [name, part] of Object.entries(parts)) seen[name] = await part();
  console.log(JSON.stringify(seen));
}

if (!isMainThread) {
  setInterval(() => {}, 1000);
  relay().then((steps) => parentPort.postMessage(steps));
} else if (cluster.isWorker) {
  echoServer().listen(0, host);
} else {
  main();
}
