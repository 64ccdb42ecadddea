'use strict';
// Overlapping file operations give the results that programs count on with libuv.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const test = require('node:test');

const { run, tempDir } = require('../support/rondo');
const { loops, options, outputOf, rondoLoops } = require('./loops');

// Three threads read a partly cached file through one descriptor, at its shared position.
async function shareAPosition(helpers) {
  const fs = require('node:fs');
  const { once } = require('node:events');
  const { Worker } = require('node:worker_threads');
  const { RECORDS, openRecords } = require(helpers);

  function reader() {
    const { parentPort, workerData: size } = require('node:worker_threads');
    const read = require('node:util').promisify(require('node:fs').read);
    parentPort.on('message', async (fd) => {
      const record = Buffer.alloc(size);
      const numbers = [];
      for (let length; (length = (await read(fd, record, 0, size, null)).bytesRead);)
        numbers.push(length === size && record[0] === record.at(-1) ? record[0] : 'torn');
      parentPort.postMessage(numbers);
    });
  }

  const options = { eval: true, workerData: RECORDS.size };
  const readers = [1, 2, 3].map(() => new Worker(`(${reader})()`, options));
  const all = String([...Array(RECORDS.count).keys()]);
  let wrong = 0;
  for (let round = 0; round < 12; round++) {
    const fd = openRecords(process.cwd(), 'partial');
    for (const each of readers) each.postMessage(fd);
    const numbers = (await Promise.all(readers.map((each) => once(each, 'message')))).flat(2);
    if (String(numbers.sort((a, b) => a - b)) !== all) wrong++;
    fs.closeSync(fd);
  }
  for (const each of readers) each.unref();
  console.log(`${wrong} wrong`);
}

// The pool has four threads and starts jobs in order. So one of eight writes has made the file by
// the time a later operation begins. From Node 26 on, a writeFile reaches the pool as CPU work.
async function lookAfterWrites() {
  const fs = require('node:fs');
  const { promisify } = require('node:util');
  const writers = [promisify(fs.writeFile), fs.promises.writeFile, fs.promises.appendFile];
  const lookers = [
    fs.promises.stat,
    fs.promises.readFile,
    (name) => promisify(fs.open)(name, 'r'),
    (name) => promisify(require('node:crypto').randomBytes)(8).then(() => fs.statSync(name)),
  ];
  let missed = 0;
  for (let round = 0; round < 48; round++) {
    const name = `file-${round}`;
    await fs.promises.stat(name).catch(() => {}); // Now the kernel knows that it is missing.
    const writes = Array.from({ length: 8 }, () => writers[round % 3](name, 'text'));
    await lookers[round % 4](name).catch(() => missed++);
    await Promise.all(writes);
  }
  console.log(`${missed} missed`);
}

// The same, where the writes are a worker's: the pool is the whole process's.
async function lookAfterAWorkersWrites() {
  const fs = require('node:fs');
  const { Worker } = require('node:worker_threads');

  function writer() {
    const { parentPort, workerData: started } = require('node:worker_threads');
    parentPort.on('message', (name) => {
      for (let i = 0; i < 8; i++) require('node:fs').writeFile(name, 'text', () => {});
      Atomics.add(started, 0, 1);
      Atomics.notify(started, 0);
    });
  }

  const started = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(`(${writer})()`, { eval: true, workerData: started });
  await require('node:events').once(worker, 'online');
  let missed = 0;
  for (let round = 0; round < 45; round++) {
    await fs.promises.stat(`file-${round}`).catch(() => {});
    worker.postMessage(`file-${round}`);
    Atomics.wait(started, 0, round);
    await fs.promises.stat(`file-${round}`).catch(() => missed++);
  }
  worker.unref();
  console.log(`${missed} missed`);
}

function createAndExit(count) {
  const fs = require('node:fs');
  const ignore = () => {};
  for (let i = 0; i < count; i++) {
    fs.mkdir(`mkdir-${i}`, ignore);
    fs.promises.appendFile(`append-${i}`, 'text');
    fs.writeFile(`write-${i}`, 'text', ignore);
    fs.open(`open-${i}`, 'wx', ignore);
  }
  fs.open('truncated', fs.constants.O_WRONLY | fs.constants.O_TRUNC, ignore);
  process.exit(0);
}

// Slow reads fill the pool. Behind them, a read skips a header and a write follows it.
function exitBehindSlowReads() {
  const fs = require('node:fs');
  const ignore = () => {};
  const [slow, fd] = [fs.openSync('slow', 'r+'), fs.openSync('file', 'r+')];
  const feed = 'sleep 0.6; printf x; sleep 0.3; printf xxx';
  require('node:child_process').spawn('sh', ['-c', feed], { stdio: ['ignore', slow, 'ignore'] });
  for (let i = 0; i < 4; i++) fs.read(slow, Buffer.alloc(1), 0, 1, null, ignore);
  fs.read(fd, Buffer.alloc(6), 0, 6, null, ignore);
  fs.write(fd, 'new', ignore);
  process.exit(0);
}

// Nobody ever opens the other end of `unread` and `unwritten`, or writes to `silent`.
function exitWhileStuck() {
  const fs = require('node:fs');
  const ignore = () => {};
  fs.open('unread', 'w', ignore);
  fs.open('unwritten', 'r', ignore);
  fs.read(fs.openSync('silent', 'r+'), Buffer.alloc(1), 0, 1, null, ignore);
  fs.writeFile('unread', 'text', ignore);
  fs.copyFile('unwritten', 'copy', ignore);
  for (let i = 0; i < 20; i++) fs.open(`made-${i}`, 'w', ignore);
  process.exit(0);
}

for (const { name, prefix } of loops) {
  test(`threads that share a position get each record once, on ${name}`, options, () => {
    const helpers = require.resolve('../differential/directory');
    assert.equal(outputOf(prefix, shareAPosition, [helpers]), '0 wrong');
  });

  test(`an operation does not overtake a queue of writes, on ${name}`, options, () => {
    assert.equal(outputOf(prefix, lookAfterWrites), '0 missed');
    assert.equal(outputOf(prefix, lookAfterAWorkersWrites), '0 missed');
  });

  test(`a file is created or truncated if that began before exit, on ${name}`, options, () => {
    const directory = tempDir();
    fs.writeFileSync(`${directory}/truncated`, 'text');
    outputOf(prefix, createAndExit, [25], directory);
    assert.equal(fs.readdirSync(directory).length, 4 * 25 + 1);
    assert.equal(fs.readFileSync(`${directory}/truncated`, 'utf8'), '');
  });

  test(`a write at exit lands where the reads before it left off, on ${name}`, options, () => {
    const directory = tempDir();
    run('mkfifo', ['slow'], { cwd: directory });
    fs.writeFileSync(`${directory}/file`, 'headerold');
    outputOf(prefix, exitBehindSlowReads, [], directory);
    assert.equal(fs.readFileSync(`${directory}/file`, 'utf8'), 'headernew');
  });
}

// Stock Node never ends here.
for (const { name, prefix } of rondoLoops) {
  test(`exit creates the files behind a FIFO and does not wait for it, on ${name}`, options, () => {
    const directory = tempDir();
    run('mkfifo', ['unread', 'unwritten', 'silent'], { cwd: directory });
    outputOf(prefix, exitWhileStuck, [], directory);
    assert.equal(fs.readdirSync(directory).length, 3 + 20);
  });
}
