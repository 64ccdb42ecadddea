'use strict';
// node servers.js CMD...: runs a command with a Postgres and a Redis of its own, which it finds through
// DATABASE_URL and REDIS_URL. They listen on loopback, and their data is gone afterwards.

const { execFileSync, spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const os = require('node:os');
const path = require('node:path');

const DEBIAN_POSTGRES = '/usr/lib/postgresql';
const NOBODY = 65534;

/**
 * Debian keeps Postgres's own programs out of the PATH.
 * @param {string} name
 */
function postgresProgram(name) {
  const versions = fs.existsSync(DEBIAN_POSTGRES) ? fs.readdirSync(DEBIAN_POSTGRES).sort() : [];
  const files = versions.map((version) => path.join(DEBIAN_POSTGRES, version, 'bin', name));
  return files.findLast((file) => fs.existsSync(file)) ?? name;
}

async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = /** @type {net.AddressInfo} */ (server.address());
  await once(server.close(), 'close');
  return String(port);
}

/**
 * Resolves once the server's log says that it takes connections.
 * @param {import('node:child_process').ChildProcessWithoutNullStreams} server
 */
function whenReady(server) {
  return new Promise((resolve, reject) => {
    let log = '';
    for (const stream of [server.stdout, server.stderr])
      stream.on('data', (bytes) => /ready to accept connections/i.test((log = log.slice(-4096) + bytes)) && resolve(0));
    server.on('error', reject).on('close', () => reject(new Error(`${server.spawnfile} has ended:\n${log}`)));
  });
}

/** Starts both servers. Gives the variables that name them, and a function that stops them. */
async function startServers() {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'booking-'));
  // Postgres refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) fs.chownSync(dir, user.uid, user.gid);
  const options = { cwd: dir, ...user };

  /** @type {import('node:child_process').ChildProcess[]} */
  const servers = [];
  /** @type {(program: string, args: string[]) => Promise<unknown>} */
  const start = (program, args) => {
    const server = spawn(program, args, options);
    servers.push(server);
    return whenReady(server);
  };
  const stop = async () => {
    await Promise.all(servers.filter((server) => server.kill('SIGINT')).map((server) => once(server, 'exit')));
    fs.rmSync(dir, { recursive: true, force: true });
  };

  try {
    const setup = ['--pgdata=data', '--username=booking', '--auth=trust', '--no-locale', '--no-sync'];
    execFileSync(postgresProgram('initdb'), setup, options);
    const dbPort = await freePort();
    await start(postgresProgram('postgres'), ['-D', 'data', '-h', '127.0.0.1', '-p', dbPort, '-k', '', '-F']);
    const cachePort = await freePort();
    await start('redis-server', ['--bind', '127.0.0.1', '--port', cachePort, '--save', '']);
    const env = {
      DATABASE_URL: `postgres://booking@127.0.0.1:${dbPort}/postgres`,
      REDIS_URL: `redis://127.0.0.1:${cachePort}`,
    };
    return { env, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** @param {string[]} command */
async function main([program, ...args]) {
  if (!program) throw new Error('give a command, as in: node servers.js npm test');
  const { env, stop } = await startServers();
  try {
    const child = spawn(program, args, { stdio: 'inherit', env: { ...process.env, ...env } });
    // Ctrl-C reaches the command by itself.
    process.on('SIGINT', () => {}).on('SIGTERM', () => child.kill());
    const [code] = await once(child, 'exit');
    process.exitCode = code ?? 1;
  } finally {
    await stop();
  }
}

if (require.main === module)
  main(process.argv.slice(2)).catch((error) => {
    console.error(`servers.js: ${error.message}`);
    process.exitCode = 2;
  });

module.exports = { startServers };
