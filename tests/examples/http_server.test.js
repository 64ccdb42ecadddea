'use strict';

const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const http = require('node:http');
const net = require('node:net');
const path = require('node:path');
const { text } = require('node:stream/consumers');
const { after, before, describe, it } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');

const { backends, buildDir, run } = require('../support/rondo');

const program = path.join(buildDir, 'examples/http_server');
const GET = 'GET / HTTP/1.1\r\nHost: a\r\n\r\n';
const LAST = 'GET / HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n';

async function startServer(backend, ...args) {
  const env = { ...process.env, RONDO_BACKEND: backend };
  const child = spawn(program, ['0', ...args], { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const [line] = await once(child.stdout, 'data');
  const port = Number(/^listening on http:\/\/127\.0\.0\.1:(\d+)\/\n$/.exec(line)[1]);
  return { child, port, connect: () => net.connect({ port, host: '127.0.0.1', noDelay: true }) };
}

// A server that crashed, or that a sanitizer stopped, does not end by our signal.
async function stopServer({ child }) {
  assert.ok(child.kill());
  assert.deepEqual(await once(child, 'exit'), [null, 'SIGTERM']);
}

const statuses = (reply) => [...reply.matchAll(/HTTP\/1\.1 (\d+)/g)].map((match) => +match[1]);

for (const backend of backends) {
  describe(`http_server with ${backend}`, () => {
    let server;
    before(async () => (server = await startServer(backend)));
    after(() => stopServer(server));

    // Gives all that the server says until it ends the connection.
    function exchange(request) {
      const socket = server.connect();
      socket.write(request);
      return text(socket);
    }

    it("keeps a connection alive for Node's client", async () => {
      const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
      const sockets = new Set();
      for (let round = 0; round < 3; round++) {
        const request = http.get({ host: '127.0.0.1', port: server.port, agent });
        const [response] = await once(request, 'response');
        sockets.add(response.socket);
        assert.ok(Date.parse(response.headers.date));
        assert.equal(await text(response), 'Hello, World!');
      }
      agent.destroy();
      assert.equal(sockets.size, 1);
    });

    it('answers pipelined requests, and takes no body for a request', async () => {
      const post = `POST / HTTP/1.1\r\ncontent-length: ${GET.length}\r\n\r\n${GET}`;
      const reply = await exchange(`${GET}${post}\r\nHEAD / HTTP/1.1\r\n\r\n${LAST}${GET}`);
      assert.deepEqual(statuses(reply), [200, 200, 200, 200]);
      assert.equal(reply.match(/Hello/g).length, 3);
    });

    it('reads a request that comes a byte at a time', async () => {
      const socket = server.connect();
      const reply = text(socket);
      for (const byte of `PUT / HTTP/1.1\r\nContent-Length: 2\r\n\r\nab${LAST}`) {
        socket.write(byte);
        await sleep(1);
      }
      assert.deepEqual(statuses(await reply), [200, 200]);
    });

    it('keeps an HTTP/1.0 connection only if asked to', async () => {
      const [kept, plain] = ['Connection: Keep-Alive\r\n', ''].map(
        (header) => `GET / HTTP/1.0\r\n${header}\r\n`,
      );
      assert.deepEqual(statuses(await exchange(kept + plain + plain)), [200, 200]);
    });

    it('asks for a body that the client holds back', async () => {
      const socket = server.connect();
      socket.write('PUT / HTTP/1.1\r\nContent-Length: 1\r\nExpect: 100-continue\r\n\r\n');
      await once(socket, 'readable');
      assert.deepEqual(statuses(await text(socket.end('x'))), [100, 200]);
    });

    it('refuses what it cannot frame', async () => {
      for (const [rest, status] of [
        ['nonsense\r\n', 400],
        ['Content-Length: -1\r\n', 400],
        ['Content-Length : 1\r\n', 400],
        ['Content-Length: 1\r\nContent-Length: 2\r\n', 400],
        ['Transfer-Encoding: chunked\r\n', 411],
        [`Cookie: ${'x'.repeat(100_000)}\r\n`, 431],
      ]) {
        assert.deepEqual(statuses(await exchange(`GET / HTTP/1.1\r\n${rest}\r\n${GET}`)), [status]);
      }
      assert.deepEqual(statuses(await exchange('hello\r\n')), [400]);
    });

    it('pushes back a client that does not read, and then answers all', async () => {
      const socket = server.connect();
      const block = GET.repeat(10_000);
      let sent = 0;
      // That nothing more is taken has no event. On a slow machine this only stops sooner.
      for (let taken = true; taken; sent += 10_000) {
        assert.ok(sent < 3_000_000, 'the server never stopped reading');
        const written = new Promise((resolve) => socket.write(block, () => resolve(true)));
        taken = await Promise.race([written, sleep(200, false)]);
      }
      const one = await text(server.connect().end(GET));
      let received = 0;
      for await (const chunk of socket.end()) received += chunk.length;
      assert.equal(received, sent * one.length);
    });

    it('outlives a client that resets its connection', async () => {
      const socket = server.connect();
      socket.write(GET.repeat(10_000));
      await once(socket, 'readable');
      socket.resetAndDestroy();
      assert.deepEqual(statuses(await exchange(LAST)), [200]);
    });

    it('says that its port is taken', () => {
      const { status, stderr } = run(program, [String(server.port)]);
      assert.deepEqual([status, stderr], [1, 'http_server: cannot listen: Address already in use\n']);
    });

    it('serves from several loops on one port', async () => {
      const shared = await startServer(backend, '3');
      try {
        const replies = Array.from({ length: 30 }, () => text(shared.connect().end(GET)));
        assert.deepEqual(statuses((await Promise.all(replies)).join('')), Array(30).fill(200));
      } finally {
        await stopServer(shared);
      }
    });
  });
}

it('http_server shows its usage for bad arguments', () => {
  for (const args of [[], ['http'], ['65536'], ['0', '-1']]) {
    const { status, stderr } = run(program, args);
    assert.equal(status, 2);
    assert.match(stderr, /^usage: /);
  }
});
