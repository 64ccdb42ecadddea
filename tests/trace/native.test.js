'use strict';
// Traces of programs in C.

const assert = require('node:assert/strict');
const { test } = require('node:test');

const { backends, rondo, run, tempDir, testProgram } = require('../support/rondo');
const { load, scratch, trace } = require('./traces');

const program = testProgram('trace', 'native_program');
const told = ({ phase, queue, kind, name, at, output }) =>
  [queue ?? phase, kind, name, at?.replace(/.*\//, ''), output];

for (const backend of backends) {
  test(`static functions are named, with their lines and output, on ${backend}`, () => {
    const traced = trace([program], { flags: ['--backend', backend] });
    const { status, signal, stdout, stderr } = traced;
    assert.deepEqual({ status, signal, stdout, stderr }, run(program));
    assert.deepEqual(traced.callbacks.map(told), [
      ['main', 'main', 'main', undefined, 'main\n'],
      ['poll', 'work', 'on_worked', 'native_program.c:29', 'worked 0\n'],
      ['tick', 'tick', 'on_tick', 'native_program.c:22', 'tick\n'],
      ['timers', 'timer', 'on_timer', 'native_program.c:21', 'é 2\n'],
    ]);
    const never = traced.schedules.find(({ at }) => at?.endsWith(':30'));
    assert.deepEqual(traced.flat('cancel').map(({ schedule }) => schedule), [never.id]);
  });
}

test('a program can record itself', () => {
  const [recordings, file] = [tempDir(), scratch('own.json')];
  assert.equal(run(program, [recordings]).status, 0);
  assert.equal(rondo(['trace', '--from', recordings, '-o', file]).status, 0);
  const names = load(file).callbacks.map(({ name }) => name);
  assert.deepEqual(names, ['main', 'on_worked', 'on_tick', 'on_timer']);
});

test('a libuv program has its phases, kinds and names', () => {
  const { callbacks } = trace([testProgram('uv', 'traced_program')]);
  assert.deepEqual(
    callbacks.map(({ phase, kind, name, output }) => [phase, kind, name, output]),
    [['main', 'main', 'main', ''], ['timers', 'timer', 'on_beat', ''], ['close', 'close', 'on_gone', 'closed\n']],
  );
});

test('without addr2line the trace says why names are missing', () => {
  const { about, callbacks } = trace([program], { env: { PATH: '/nowhere' } });
  assert.match(about.leftOut.join(), /install binutils/);
  assert.match(callbacks[1].name, /^native_program\+0x[\da-f]+$/);
});
