'use strict';
// Services under Node, on the libraries that people use, each with its default options. node.js runs
// them. The runner starts Redis and Postgres, and names them in REDIS_URL and DATABASE_URL.

const assert = require('node:assert/strict');
const { execFile, execFileSync, spawn } = require('node:child_process');
const { once } = require('node:events');
const http = require('node:http');
const https = require('node:https');
const { createRequire } = require('node:module');
const net = require('node:net');
const path = require('node:path');
const { Readable, pipeline } = require('node:stream');
const { directory, measureChains, serve, width } = require('../harness/workload');

const peer = createRequire(path.resolve(directory, '../peers/package.json'));

const VALUE = 'v'.repeat(50);
const KEYS = ['user', 'cart', 'prices'];
const BURST_MESSAGES = 20;
const STREAMED_ROWS = 20;
const SHORTEST_BATCHED_BURST = 10;
const HELD_UP_MS = 6;

/**
 * Keeps requests in flight, and also gives the 99th percentile of their latency.
 * @param {() => Promise<void>} request
 */
async function measureRequests(request) {
  /** @type {number[]} */
  const latencies = [];
  const figures = await measureChains(async (done) => {
    const start = performance.now();
    await request();
    latencies.push(performance.now() - start);
    done();
  });
  const sorted = Float64Array.from(latencies.slice(-figures.operations)).sort();
  return { ...figures, p99: 1e6 * sorted[Math.floor(sorted.length * 0.99)] };
}

async function connectToRedis() {
  const { Redis } = peer('ioredis');
  const redis = new Redis(process.env.REDIS_URL ?? assert.fail('REDIS_URL is not set'));
  await redis.mset(KEYS.flatMap((key) => [key, VALUE]));
  return redis;
}

async function redisReads() {
  const redis = await connectToRedis();
  const figures = await measureRequests(async () => assert((await redis.get(KEYS[0])) === VALUE));
  redis.disconnect();
  return figures;
}

async function pooledQueries() {
  const { Pool } = peer('pg');
  const connectionString = process.env.DATABASE_URL ?? assert.fail('DATABASE_URL is not set');
  const pool = new Pool({ connectionString });
  let asked = 0;
  const figures = await measureRequests(async () => {
    const id = asked++;
    const { rows } = await pool.query('select $1::int as id, $2::text as name', [id, VALUE]);
    assert(rows[0].id === id && rows[0].name === VALUE);
  });
  await pool.end();
  return figures;
}

async function fastifyOnRedis() {
  const redis = await connectToRedis();
  const app = peer('fastify')();
  app.get('/', async () => {
    const [user, cart, prices] = await Promise.all(KEYS.map((key) => redis.get(key)));
    assert(user === VALUE && cart === VALUE && prices === VALUE);
    return { user, cart, prices };
  });
  console.log(await app.listen({ host: '127.0.0.1', port: 0 }));
}

async function fastifyHello() {
  const app = peer('fastify')();
  app.get('/', async () => ({ hello: VALUE }));
  console.log(await app.listen({ host: '127.0.0.1', port: 0 }));
}

function webSocketBursts() {
  const { WebSocketServer } = peer('ws');
  const server = http.createServer();
  new WebSocketServer({ server }).on('connection', (/** @type {any} */ socket) => {
    socket.on('message', (/** @type {Buffer} */ message) => {
      for (let i = 0; i < BURST_MESSAGES; i++) socket.send(message);
    });
  });
  serve(server);
}

/** Its upstream is the example server in C, which takes little of the CPUs and ends with the proxy. */
async function proxy() {
  const program = path.resolve(directory, '../../examples/http_server');
  const upstream = spawn('setpriv', ['--pdeathsig', 'KILL', program, '0', '1']);
  const [line] = await once(upstream.stdout, 'data');
  const { Pool } = peer('undici');
  const pool = new Pool(/http:\/\/[\d.:]+/.exec(String(line))?.[0]);
  /** @type {(request: http.IncomingMessage, response: http.ServerResponse) => Promise<void>} */
  const forward = async (request, response) => {
    const { statusCode, headers, body } = await pool.request({ method: 'GET', path: request.url });
    body.pipe(response.writeHead(statusCode, headers));
  };
  serve(http.createServer(forward));
}

function helloOverTls() {
  const options = '-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=127.0.0.1';
  const pem = execFileSync('openssl', ['req', ...options.split(' '), '-keyout', '-'], { stdio: 'pipe' });
  const server = https.createServer({ key: pem, cert: pem }, (_, response) =>
    response.end('Hello, world!\n'),
  );
  serve(server, '', 'https');
}

/** Lines of JSON from an async generator, as a cursor or a model's tokens give them. */
function streamedResponse() {
  async function* lines() {
    for (let id = 0; id < STREAMED_ROWS; id++) yield `${JSON.stringify({ id, name: VALUE })}\n`;
  }
  serve(http.createServer((_, response) => pipeline(Readable.from(lines()), response, () => {})));
}

/** Where batching has the least to gain. */
function echoInPieces() {
  /** @param {net.Socket} socket */
  const echo = (socket) =>
    socket.on('data', (data) => {
      const size = data.length / SHORTEST_BATCHED_BURST;
      for (let i = 0; i < SHORTEST_BATCHED_BURST; i++)
        socket.write(data.subarray(Math.round(i * size), Math.round((i + 1) * size)));
    });
  serve(net.createServer({ noDelay: true }, echo));
}

/** Answers with a burst of timestamps, and then keeps its loop from running, in each way in turn. */
function heldUp() {
  const never = new Int32Array(new SharedArrayBuffer(4));
  /** @type {((end: number) => unknown)[]} */
  const ways = [
    (end) => {
      while (performance.now() < end);
    },
    async (end) => {
      while (performance.now() < end) await null;
    },
    () => Atomics.wait(never, 0, 0, HELD_UP_MS),
    () => execFileSync('sleep', [String(HELD_UP_MS / 1000)]),
  ];
  let round = 0;
  /** @param {net.Socket} socket */
  const answer = (socket) =>
    socket.on('data', () => {
      const stamp = new BigInt64Array(1);
      const bytes = Buffer.from(stamp.buffer);
      for (let i = 0; i < width; i++) {
        stamp[0] = process.hrtime.bigint();
        socket.write(bytes);
      }
      ways[round++ % ways.length](performance.now() + HELD_UP_MS);
    });
  serve(net.createServer({ noDelay: true }, answer));
}

async function spawnFromLargeProcess() {
  const touched = Buffer.alloc(2 ** 30, 1);
  const figures = await measureChains((done) =>
    execFile('/bin/echo', ['hello'], (error, output) => {
      assert(!error && output === 'hello\n');
      done();
    }),
  );
  assert.equal(touched.at(-1), 1);
  return figures;
}

/** @type {Record<string, () => Promise<object | void> | void>} */
module.exports = {
  redis: redisReads,
  'pg-pool': pooledQueries,
  fastify: fastifyHello,
  'fastify-redis': fastifyOnRedis,
  'ws-burst': webSocketBursts,
  'undici-proxy': proxy,
  https: helloOverTls,
  'streamed-response': streamedResponse,
  'echo-in-pieces': echoInPieces,
  'held-up': heldUp,
  'spawn-from-1gb': spawnFromLargeProcess,
};
