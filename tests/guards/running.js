'use strict';
// A command under rondo that a test watches while it runs. RONDO_TEST_NODE names the Node to run.

const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { backends, rondoPath, sanitizer, tempDir } = require('../support/rondo');

const directory = tempDir();

function script(name, source) {
  const file = path.join(directory, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, source.replace(/^\n/, ''));
  return [process.env.RONDO_TEST_NODE ?? process.execPath, file];
}

// NAME.js with a source map, by which each of its lines comes from 100 lines further down in NAME.ts.
function compiled(name, source, { inline = false, wrap = (map) => map } = {}) {
  const code = source.replace(/^\n/, '');
  const mappings = `AAoGA${';AACA'.repeat(code.split('\n').length)}`;
  const map = JSON.stringify(wrap({ version: 3, sourcesContent: ['"mappings": "\\'], sources: [`${name}.ts`], names: [], mappings }));
  if (!inline) script(`${name}.js.map`, map);
  const url = inline ? `data:application/json;base64,${Buffer.from(map).toString('base64')}` : encodeURI(`${name}.js.map`);
  return script(`${name}.js`, `${code}\n//# sourceMappingURL=${url}\n`);
}

// The numbers of the lines that end in "// culprit".
const markedLines = (source) => source.replace(/^\n/, '').split('\n').flatMap((line, index) => (line.endsWith('// culprit') ? [index + 1] : []));

// Starts `rondo ARGS...`. Its whole group is killed when the test ends.
function start(t, args) {
  const env = { ...process.env, NODE_TEST_CONTEXT: undefined, TMPDIR: directory };
  const child = spawn(rondoPath, args, { env, detached: true, timeout: 30_000, killSignal: 'SIGKILL' });
  const running = { pid: child.pid, stdin: child.stdin, stdout: '', stderr: '', child };
  const closed = once(child, 'close');
  let isOver = false;
  let changed = () => {};
  closed.then(() => changed((isOver = true)));
  for (const name of ['stdout', 'stderr'])
    child[name].setEncoding('utf8').on('data', (text) => changed((running[name] += text)));
  t.after(() => void (child.exitCode ?? child.signalCode ?? process.kill(-child.pid, 'SIGKILL')));

  running.until = async (stream, pattern) => {
    while (!pattern.test(running[stream])) {
      if (isOver) throw new Error(`no ${pattern} in ${stream}:\n${running.stdout}${running.stderr}`);
      await new Promise((resolve) => (changed = resolve));
    }
  };
  running.end = async (signal) => {
    if (signal) child.kill(signal);
    const [status, by] = await closed;
    return by ?? status;
  };
  return running;
}

// Node starts slowly under a sanitizer, so there the tests take the back ends in turn.
let next = 0;
const someBackends = () => (sanitizer ? [backends[next++ % backends.length]] : backends);

module.exports = { compiled, directory, markedLines, script, someBackends, start };
