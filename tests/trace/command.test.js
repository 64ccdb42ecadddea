'use strict';
// The command: its views, how a program may end, its limits, and bad input.

const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');

const { rondo, rondoPath, run, tempDir } = require('../support/rondo');
const { directory, load, node, scratch, story, trace, traceScript } = require('./traces');

const saved = path.join(__dirname, 'format-1.json');

test('a saved trace of format 1 gives its terminal view', () => {
  const { status, stdout, stderr } = rondo(['trace', '--from', saved]);
  const expected = fs.readFileSync(path.join(__dirname, 'format-1.txt'), 'utf8');
  assert.deepEqual({ status, stdout, stderr }, { status: 0, stdout: expected, stderr: '' });
  assert.doesNotMatch(stdout, /afterWriteTick/);
  assert.match(rondo(['trace', '--internal', '--from', saved]).stdout, /afterWriteTick/);
});

test('the terminal view goes to stderr, spells out control characters and counts repeats', () => {
  const script = scratch('view.js', `console.log('\\x1b[2Jtext');
    for (let i = 0; i < 100; i++) process.nextTick(function again() {});`);
  const { status, stdout, stderr } = rondo(['trace', '--', node, script]);
  assert.deepEqual({ status, stdout }, { status: 0, stdout: '\x1b[2Jtext\n' });
  assert.match(stderr, /│ \\x1b\[2Jtext\n[^]*… 95 more like it\n.* 101 {2}again [^]*\nloop delay /);
  assert(!stderr.includes('\x1b'));
});

test('there is colour on a terminal, unless NO_COLOR is set', () => {
  const onTerminal = (env) =>
    run('script', ['-qec', '"$RONDO" trace --from "$SAVED"', '/dev/null'], {
      env: { RONDO: rondoPath, SAVED: saved, TERM: 'xterm', ...env },
    }).stdout.includes('\x1b[');
  assert.deepEqual([onTerminal({ NO_COLOR: '' }), onTerminal({ NO_COLOR: '1' })], [true, false]);
});

test('a saved trace gives the page that its command gave, in which no text can end the script', () => {
  const page = scratch('page.html');
  const { file } = traceScript(`console.log('</script><!-- \\u2028 "'); // </SCRIPT>`, { flags: ['-o', page] });
  const html = fs.readFileSync(page, 'utf8');
  assert.match(html, /<script type="application\/octet-stream" id="trace">[\w+/]+=*<\/script>/);
  assert.equal(rondo(['trace', '--from', file, '-o', page]).status, 0);
  assert.equal(fs.readFileSync(page, 'utf8'), html);
});

for (const [how, code, status, signal] of [
  ['process.exit', 'process.exit(3)', 3, null],
  ['an exception', 'throw new Error("oh")', 1, null],
  ['SIGKILL', 'process.kill(process.pid, "SIGKILL")', null, 'SIGKILL'],
  ['a crash', 'process.abort()', null, 'SIGABRT'],
]) {
  test(`${how} leaves a trace up to that point, and the exit status`, () => {
    const traced = traceScript(`setImmediate(function last() { console.log('bye'); ${code}; });`);
    assert.deepEqual([traced.status, traced.signal], [status, signal]);
    assert.deepEqual(traced.about.exit, signal ? { signal } : { code: status });
    assert.deepEqual(story(traced), ['main main', 'check last app.js:1']);
    assert.deepEqual([traced.callbacks[1].output, traced.callbacks[1].unfinished], ['bye\n', true]);
  });
}

for (const signal of ['SIGTERM', 'SIGKILL']) {
  test(`${signal} to rondo reaches the command, and leaves a trace and nothing else`, async () => {
    const script = scratch('waits.js', `process.on('SIGTERM', function onTerm() { process.exit(7); });
      setInterval(() => {}, 60_000); console.log('ready');`);
    const [file, TMPDIR] = [scratch(`${signal}.json`), tempDir()];
    const child = spawn(rondoPath, ['trace', '-o', file, '--', node, script], { env: { ...process.env, TMPDIR } });
    await once(child.stdout, 'data');
    child.kill(signal);
    assert.deepEqual(await once(child, 'close'), signal === 'SIGTERM' ? [7, null] : [null, signal]);
    assert.equal(load(file).callbacks.at(-1).name, signal === 'SIGTERM' ? 'onTerm' : 'main');
    assert.deepEqual(fs.readdirSync(TMPDIR), []);
  });
}

test("the command's input is its own", () => {
  const { stdout } = traceScript('process.stdin.pipe(process.stdout)', { input: 'typed' });
  assert.equal(stdout, 'typed');
});

test('past its size the trace says so, and the program goes on', () => {
  const { stdout, stderr, about, callbacks } = traceScript(
    `let left = 50_000; (function spin() { left-- ? setImmediate(spin) : console.log('done'); })();`,
    { flags: ['--max-size', '0.25 MB'] },
  );
  assert.equal(stdout, 'done\n');
  assert(callbacks.length > 100 && callbacks.length < 5000);
  assert.match(about.leftOut[0], /size limit, which --max-size raises/);
  assert(stderr.includes(about.leftOut[0]));
});

test('a command that starts no loop is told so', () => {
  const { status, stderr, events } = trace(['sh', '-c', 'exit 4']);
  assert.deepEqual([status, events], [4, []]);
  assert.match(stderr, /^rondo: sh never started an event loop/);
});

test('bad usage is refused before the command starts', () => {
  fs.mkdirSync(scratch('directory.json'));
  for (const [flags, message] of [
    [['-o', 'missing/trace.json'], /cannot write missing\/trace.json: No such file/],
    [['-o', 'directory.json'], /Is a directory/],
    [['-o', 'trace.txt'], /end the name in .json or .html/],
    [['--max-size', '12'], /from 64K to 4G/],
    [['--from', saved], /either --from or a command/],
  ]) {
    const { status, stdout, stderr } = rondo(['trace', ...flags, '--', 'echo', 'ran'], { cwd: directory });
    assert.deepEqual([status, stdout], [2, '']);
    assert.match(stderr, message);
  }
});

test('a command that is not found leaves an earlier trace alone', () => {
  const file = scratch('earlier.json', 'earlier');
  assert.equal(rondo(['trace', '-o', file, '--', 'no-such-command']).status, 127);
  assert.equal(fs.readFileSync(file, 'utf8'), 'earlier');
});

test('a trace that cannot be written in full is an error', () => {
  fs.symlinkSync('/dev/full', scratch('full.json'));
  const { status, stderr } = rondo(['trace', '-o', scratch('full.json'), '--', node, '-e', '0']);
  assert.equal(status, 125);
  assert.match(stderr, /No space left/);
});

test('a saved trace that cannot be used is refused, with the reason', () => {
  const text = fs.readFileSync(saved, 'utf8');
  for (const [content, message] of [
    [text.slice(0, 2000), /is cut short at byte 2000/],
    [text.replace('"cat":', '"cat";'), /is damaged at byte \d+/],
    [text.replace('"format":1', '"format":2'), /has format 2 .* use a newer rondo/],
    ['{"traceEvents":[]}', /is not a saved trace/],
    ['<!doctype html>', /is not a saved trace/],
    ['', /is empty/],
  ]) {
    const { status, stdout, stderr } = rondo(['trace', '--from', scratch('bad.json', content)]);
    assert.deepEqual([status, stdout], [2, '']);
    assert.match(stderr, message);
  }
  const copy = scratch('copy.json', text);
  assert.equal(rondo(['trace', '--from', copy, '-o', copy]).status, 2);
  assert.equal(fs.readFileSync(copy, 'utf8'), text);
});

test('a saved trace that an editor has reformatted gives the same view', () => {
  const { traceEvents, rondo: about } = JSON.parse(fs.readFileSync(saved, 'utf8'));
  const edited = `\ufeff${JSON.stringify({ rondo: about, traceEvents }, null, 2).replaceAll('\n', '\r\n')}`;
  assert.deepEqual(rondo(['trace', '--from', scratch('edited.json', edited)]), rondo(['trace', '--from', saved]));
});
