'use strict';
// What the watchdog blames. A program here blocks for a set time, or for so long in one native call
// that no machine is quick enough, and marks the lines that are to be named.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { rondo, sanitizer } = require('../support/rondo');
const { compiled, markedLines, script, start } = require('./running');

const plain = { skip: Boolean(sanitizer) };

// CPU time, so that a busy machine takes no samples from a culprit.
const SPIN = 'function spin(ms) { for (const start = process.cpuUsage(); process.cpuUsage(start).user < ms * 1000; ) for (let i = 0; i < 1e5; i++); }';

function stallsOf(command, flags = []) {
  const { status, stderr } = rondo(['run', '--json', '--warn-blocked', '30ms', ...flags, '--', ...command]);
  assert.equal(status, 0, stderr);
  const reports = stderr.split('\n').filter(Boolean).map((line) => JSON.parse(line));
  return reports.filter(({ ended }) => ended);
}

const linesOf = (culprit, file) => culprit.stack.filter((frame) => frame.includes(`/${file}:`)).map((frame) => Number(/:(\d+):\d+\)?$/.exec(frame)[1]));

function assertBlamed(stalls, file, source, offset = 0) {
  const blamed = stalls.flatMap(({ culprits }) => culprits.flatMap((each) => linesOf(each, file)));
  for (const line of markedLines(source)) assert.ok(blamed.includes(line + offset), `no line ${line} in ${JSON.stringify(stalls, null, 1)}`);
}

const several = {
  'timers that are due together': `
    setTimeout(function first() { spin(60); }, 1); // culprit
    setTimeout(function second() { spin(30); }, 1); // culprit
    setTimeout(function third() { spin(40); }, 1); // culprit
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3);`,
  'the steps of one function, a tick and a promise': `
    setTimeout(async function steps() {
      process.nextTick(() => spin(30)); // culprit
      spin(30); // culprit
      require('child_process').execSync('sleep 0.2'); // culprit
      await null;
      spin(30); // culprit
    }, 1);`,
};

for (const [index, [name, body]] of Object.entries(several).entries())
  test(`each culprit is named: ${name}`, index ? plain : {}, () => {
    assertBlamed(stallsOf(script('several.js', SPIN + body)), 'several.js', SPIN + body);
  });

test('the end of a stall lists its culprits in words', plain, () => {
  const { stderr } = rondo(['run', '--warn-blocked', '30ms', ...script('words.js', SPIN + Object.values(several)[0])]);
  for (const name of ['first', 'second', 'third']) assert.match(stderr, new RegExp(`(?:ms in|:) ${name}\n(.*\n){1,2} {4}at ${name} \\(`));
  assert.match(stderr, /(went on after|was blocked for) .*\n( {4}.*\n)* {2}(and )?[\d.]+ m?s in /);
});

test('a pause of the collector is called that, with the line that asked for it', () => {
  const source = `
    let kept;
    for (let id = 0; id < 3e6; id++) kept = { id, kept };
    setTimeout(function onTimer() {
      gc(); // culprit
      console.log(kept.id);
    }, 1);`;
  const [node, file] = script('collect.js', source);
  const stalls = stallsOf([node, '--expose-gc', '--min-semi-space-size=256', '--max-semi-space-size=256', '--single-threaded-gc', file], ['--warn-blocked', '10ms']);
  const stall = stalls.findLast(({ phase }) => phase === 'timers');
  assert.equal(stall.cause, 'garbage collection');
  assert.ok(stall.collectingMs > stall.blockedMs / 2);
  assertBlamed([stall], 'collect.js', source);
});

const natives = `
  const crypto = require('crypto'), fs = require('fs'), bytes = Buffer.alloc(6e7), fifo = __filename + process.pid;
  const hash = () => crypto.createHash('md5'), after = () => {};
  require('child_process').execFileSync('mkfifo', [fifo]);
  const steps = [
    () => {
      crypto.pbkdf2Sync('a', 'b', 2e5, 32, 'sha512'); // culprit
    },
    () => {
      const start = Date.now();
      hash().update(bytes); // culprit
      /* quick(); */ const text = \`a(\${Date.now() - start}) '\`, pattern = /b\\(['"]/;
      const unused = function (a) { never(); };
      if (!text) throw never();
      if (!text) { never(); return; }
      after(Math.round(1.5));
    },
    () => after(
      hash().update(bytes), // culprit
    ),
    () => {
      const it = hash();
      for (let i = 0; i < 2; i++) {
        it.update(bytes); // culprit
      }
      after();
    },
    () => {
      require('child_process').exec('sleep 0.2; echo > ' + fifo);
      fs.readFileSync(fifo, 'utf8'); // culprit
    },
  ];
  (function next() { if (steps.length) setTimeout(steps.shift(), 1), setTimeout(setImmediate, 2, next); })();`;

test('a call of native code has its own line, not that of the next', () => {
  const stalls = stallsOf(script('native.js', natives)).filter(({ cause }) => cause === 'a call of native code');
  assertBlamed(stalls, 'native.js', natives);
});

const server = `${SPIN}
  const http = require('http'), { setTimeout: sleep } = require('timers/promises');
  let release;
  const routes = {
    '/sync': function sync(response) { spin(40); response.end(); },
    '/await': async function awaits(response) { await sleep(1); await require('fs/promises').stat('.'); spin(40); response.end(); },
    '/timer': (response) => setTimeout(function timer() { spin(40); response.end(); }, 1),
    '/body': (response, request) => request.resume().on('end', async function body() { await sleep(1); spin(40); response.end(); }),
    '/open': (response) => (release = response).flushHeaders(),
    '/over': (response) => response.end().on('close', () => setTimeout(function later() { spin(40); }, 1)),
  };
  const server = http.createServer((request, response) => routes[request.url.split('?')[0]](response, request));
  const ask = (path, method) => new Promise((resolve) => {
    const request = http.request({ host: '127.0.0.1', port: server.address().port, path, method, agent: false }, (response) => resolve(response.resume()));
    request.flushHeaders();
    setTimeout(() => request.end(method && 'body'), 20);
  });
  server.listen(0, '127.0.0.1', async () => {
    await ask('/open');
    for (const path of ['/sync', '/await', '/timer', '/over']) await ask(path + '?token=secret');
    await ask('/body', 'POST');
    await sleep(1);
    (function unrelated() { spin(40); })();
    release.end();
    server.close();
  });`;

test('the request that is being served is named, without its query, and no other', () => {
  const stalls = stallsOf(script('server.js', server));
  const requestsIn = (name) => new Set(stalls.flatMap(({ culprits }) => culprits).filter(({ stack }) => stack.some((frame) => frame.startsWith(`${name} (`))).map(({ request }) => request));
  const expected = { sync: 'GET /sync', awaits: 'GET /await', timer: 'GET /timer', body: 'POST /body', later: undefined, unrelated: undefined };
  for (const [name, request] of Object.entries(expected)) assert.deepEqual(requestsIn(name), new Set([request]), name);
  assert.doesNotMatch(JSON.stringify(stalls), /secret/);
});

for (const [kind, main, load] of [['require', 'main.js', "require('./slow.js');"], ['import', 'main.mjs', "import './slow.mjs'; await import('./slow.js');"]])
  test(`loading modules by ${kind} at start-up is reported only if asked for`, plain, () => {
    for (const name of ['slow.js', 'slow.mjs']) script(name, `${SPIN} spin(60);`);
    const command = script(main, load);
    const blameIt = (stalls) => /slow\.m?js/.test(JSON.stringify(stalls));
    assert.deepEqual([blameIt(stallsOf(command)), blameIt(stallsOf(command, ['--warn-startup']))], [false, true]);
  });

test("Node's wait for the compiler at exit is no stall, but an exit handler may be one", plain, () => {
  const source = `${SPIN}
    const server = require('http').createServer((request, response) => response.end()).listen(0, '127.0.0.1', async () => {
      await fetch('http://127.0.0.1:' + server.address().port);
      server.close();
    });
    process.on('exit', () => spin(60)); // culprit`;
  const stalls = stallsOf(script('fetch.js', source)).filter(({ phase }) => phase === 'main');
  assertBlamed(stalls, 'fetch.js', source);
  for (const { culprits } of stalls) assert.notDeepEqual(culprits[0].stack, []);
});

test('a module that is loaded later is reported', plain, () => {
  script('late.js', `${SPIN} spin(60);`);
  const source = "setTimeout(() => require('./late.js'), 1); // culprit";
  assertBlamed(stallsOf(script('lazy.js', source)), 'lazy.js', source);
});

const maps = {
  'beside the file': {},
  'inline, with a root': { inline: true, wrap: (map) => ({ ...map, sourceRoot: '../x/..//src/' }) },
  'in sections': { wrap: (map) => ({ version: 3, sections: [{ map, offset: { line: 0, column: 0 } }] }) },
};

for (const [kind, options] of Object.entries(maps))
  test(`an endless stall has the line of the source, by a map ${kind}`, async (t) => {
    script('node_modules/slow/index.js', 'const inner = () => { for (;;); }; exports.parse = function parse() { inner(); };');
    const command = compiled('mapped é', `
      const { parse } = require('slow');
      setTimeout(function onTimer() { parse(); }, 1);`, options);
    const running = start(t, ['run', '--warn-blocked', '20ms', ...command]);
    await running.until('stderr', /: onTimer\n {4}at parse \(\S+slow\/index\.js:1:\d+\)\n {4}at onTimer \(\/[^.]+\/mapped é\.ts:102:1\)\n/);
  });

test('a damaged map leaves the line of the compiled file', async (t) => {
  const noSource = JSON.stringify({ version: 3, sources: [null], mappings: 'AAAA,gggggggggggggE;!' });
  for (const damaged of ['', '{"sources":["a\\u12', '{"sections":[{"map":{"sections":[', noSource]) {
    const command = compiled('damaged', 'setTimeout(function onTimer() { for (;;); }, 1);');
    script('damaged.js.map', damaged);
    const running = start(t, ['run', '--warn-blocked', '20ms', ...command]);
    await running.until('stderr', /at onTimer \(\S+damaged\.js:1:/);
    await running.end('SIGKILL');
  }
});
