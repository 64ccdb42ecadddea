'use strict';
// The causes of flaky tests that lie beyond the order of a loop's events. Each program fails in some
// runs as it stands, and in none once FIXED is true. The reason must name the line marked "cause".

const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const path = require('node:path');
const { after, before, test } = require('node:test');

const { explore, node, plainOnly, replay, script } = require('./exploring');

const full = Boolean(process.env.RONDO_TEST_FULL);

const HEAD = `const fs = require('fs'), crypto = require('crypto'), { spawn } = require('child_process'), { once } = require('events'),
  { setTimeout: sleep } = require('timers/promises'), ok = require('assert').ok, isChild = process.argv.includes('child');`;

const sleepsForStat = (time) => `
  let found = false;
  const asked = fs.promises.stat('.').then(() => (found = true)); // cause
  await (FIXED ? asked : sleep(${time}));
  ok(found);`;

const inChild = (args, options) => `
  if (!isChild) return ok((await once(spawn(process.execPath, ${args}, ${options}), 'exit'))[0] === 0);`;

// The most runs that each may take, what its reason says, and the program.
const kinds = {
  'a millisecond ends between two reads': [2, /millisecond ended/, `
    const made = Date.now();
    const saved = FIXED ? made : Date.now(); // cause
    ok(saved === made);`],
  'a second ends': [8, /second ended/, `
    const from = Math.floor(Date.now() / 1000);
    await sleep(20);
    ok(Math.floor(Date.now() / 1000) - from <= Number(FIXED)); // cause`],
  'a year ends': [8, /new year/, `
    const year = new Date().getUTCFullYear();
    await sleep(20);
    ok(FIXED || new Date().getUTCFullYear() === year);`],
  'a timer is early by performance.now()': [5, /timer was early/, `
    await sleep(1);
    const from = performance.now(); // cause
    await sleep(30);
    ok(performance.now() - from >= (FIXED ? 29 : 30));`],
  'garbage is collected': [5, /garbage was collected/, `
    const kept = [], cached = (() => new WeakRef(kept[0] = {}))(); // cause
    if (!FIXED) kept.pop();
    await fs.promises.stat('.');
    ok(cached.deref(), kept);`],
  'a copy is half done': [5, /half done/, `
    const [from, to] = ['from', 'to'].map((name) => __filename + name + process.pid);
    fs.writeFileSync(from, Buffer.alloc(1 << 20));
    const copied = fs.promises.copyFile(from, to); // cause
    if (FIXED) await copied;
    ok((await fs.promises.stat(to).then(({ size }) => size, () => 1 << 20)) === 1 << 20);`],
  'a sleep of 50 ms ends before a file call': [2, /finished after the timer/, sleepsForStat(50)],
  'a child has its own env': [2, /finished after/, inChild("[__filename, 'child']", '{ env: {} }') + sleepsForStat(3)],
  "--test is the program's own argument": [2, /finished after/, inChild("['--no-warnings', __filename, 'child', '--test']", '{}') + sleepsForStat(3)],
  'a signal comes between two steps of a child': [5, /between two steps|before its writer went on/, `
    if (isChild) {
      const handle = () => process.on('SIGTERM', () => process.exit(0));
      setInterval(FIXED ? handle() && Object : Object, 1000);
      fs.writeSync(1, 'up'); // cause
      return handle();
    }
    const child = spawn(process.execPath, [__filename, 'child']);
    await once(child.stdout, 'data');
    child.kill();
    ok((await once(child, 'exit'))[0] === 0);`],
  'a child that is not Node runs between two calls': [5, /between two steps/, `
    const note = __filename + process.pid, write = () => fs.writeFileSync(note, '');
    if (FIXED) write();
    const child = spawn('sh', ['-c', 'for i in $(seq 50000); do :; done; test -e "$0"', note]); // cause
    write();
    ok((await once(child, 'exit'))[0] === 0);`],
  'a server gets the later request first': [2, /reached the server after/, `
    const connect = () => require('net').connect(process.env.STORE_PORT, '127.0.0.1'), key = crypto.randomUUID();
    const ask = async (socket, text) => String(await once((socket.write(text), socket), 'data').finally(() => socket.destroy())); // cause
    const [writer, reader] = [connect(), connect()];
    await Promise.all([writer, reader].map((socket) => once(socket, 'connect')));
    const added = ask(writer, '+' + key);
    await (FIXED ? added : sleep(20));
    ok((await ask(reader, '?' + key)) === 'true');`],
};

// The first number that the program has ever drawn is the one that it fails with.
for (const draw of ['Math.random()', 'crypto.randomUUID()', 'crypto.randomInt(2 ** 40)', "crypto.randomBytes(8).toString('hex')"])
  kinds[`${draw} is unlucky`] = [2, /random numbers/, `
    const drawn = String(${draw}); // cause
    if (!fs.existsSync('first')) fs.writeFileSync('first', drawn);
    ok(FIXED || drawn !== fs.readFileSync('first', 'utf8'));`];

const STORE = `
  const keys = new Set();
  const answer = (text) => String(text[0] === '+' ? keys.add(text.slice(1)) : keys.has(text.slice(1)));
  const server = net.createServer((socket) => socket.on('error', Object).on('data', (data) => socket.write(answer(String(data)))));
  server.listen(0, '127.0.0.1', () => console.log(String(server.address().port)));`;

let store;
before(async () => {
  store = spawn(node, ['-e', STORE]);
  process.env.STORE_PORT = String(await once(store.stdout, 'data')).trim();
});
after(() => store.kill());

for (const [name, [runs, words, body]] of Object.entries(kinds)) {
  function program(isFixed) {
    const source = `${HEAD} const FIXED = ${isFixed}; (async () => {${body}\n})();`;
    const command = script(source);
    return { command, cwd: path.dirname(command[1]), line: source.split('\n').findIndex((text) => text.endsWith('// cause')) + 1 };
  }

  test(`found and replayed: ${name}`, plainOnly, () => {
    const { command, cwd, line } = program(false);
    const { outcomes, complete } = explore(['--runs', runs, '--by', 'exit'], command, { cwd });
    assert.deepEqual(outcomes.map(({ exit }) => exit), [0, 1]);
    const { reason, schedule } = outcomes[1];
    assert.match(reason, words);
    if (line) assert.match(reason, new RegExp(`app\\.js:${line}\\b`));
    assert.equal(complete, false);
    for (let i = 0; i < (full ? 20 : 1); i++) {
      const { status, stderr } = replay(schedule, command, { cwd });
      assert.equal(status, 1);
      assert.equal(/^rondo: this schedule pins/.test(stderr), /random/.test(reason));
      assert.doesNotMatch(stderr, /diverged/);
    }
  });

  test(`no alarm once it is corrected: ${name}`, plainOnly, () => {
    const { command, cwd } = program(true);
    const { status, outcomes } = explore(['--runs', full ? 100 : Math.min(runs, 5)], command, { cwd });
    assert.equal(status, 0, JSON.stringify(outcomes));
  });
}
