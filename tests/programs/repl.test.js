'use strict';
// Node's REPL in a pseudo-terminal, which script(1) provides. RONDO_TEST_NODE names the Node to run.

const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { on, once } = require('node:events');
const { test } = require('node:test');

const { backends, rondoPath, sanitizer } = require('../support/rondo');

const node = process.env.RONDO_TEST_NODE ?? process.execPath;
const CTRL_C = '\x03';
// ThreadSanitizer holds a signal back until the thread next calls the C library.
const SPIN = sanitizer === 'thread' ? 'for (;;) fs.accessSync(".");' : 'for (;;);';

// The shell outlives Ctrl-C, to show how the terminal was left.
const SESSION = `trap : INT; before=$(stty -g); "$RONDO" run -- "$NODE"; echo "status $?"
  [ "$(stty -g)" = "$before" ] && echo terminal restored`;

for (const backend of backends) {
  test(`with ${backend}, Ctrl-C stops a loop, then a wait, then the REPL`, async (t) => {
    const env = {
      ...process.env,
      ...{ RONDO: rondoPath, RONDO_BACKEND: backend, NODE: node, SHELL: '/bin/sh', TERM: 'xterm' },
      ...{ NODE_REPL_HISTORY: '', NODE_TEST_CONTEXT: undefined, NO_COLOR: '1' },
    };
    const terminal = spawn('script', ['-qfc', SESSION, '/dev/null'], { env });
    t.after(() => terminal.kill('SIGKILL'));
    const closed = once(terminal, 'close');
    const chunks = on(terminal.stdout, 'data', { signal: AbortSignal.timeout(60_000) });

    async function type(keys, answer) {
      terminal.stdin.write(keys);
      for (let screen = ''; !answer.test(screen); ) {
        const chunk = await chunks.next().catch(() => assert.fail(`no ${answer} in ${screen}`));
        screen += chunk.value[0];
      }
    }

    await type('', /> /);
    await type('6 * 7\r', /42[^]*\n[^]*> /);
    // Not console.log: a stream that is interrupted within a write prints nothing more.
    await type(`fs.writeSync(1, 'spin' + 'ning'); ${SPIN}\r`, /spinning/);
    await type(CTRL_C, /interrupted[^]*> /);
    await type("await new Promise(() => setTimeout(console.log, 1, 'wait' + 'ing'))\r", /waiting\r/);
    await type(CTRL_C, /interrupted[^]*> /);
    await type(CTRL_C, /To exit/);
    await type(CTRL_C, /status 0\r\nterminal restored/);
    await closed;
  });
}
