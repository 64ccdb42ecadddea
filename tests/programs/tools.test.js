'use strict';
// Other people's programs under `rondo run`. One that is not installed is skipped.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');

const { backends, rondo, run, sanitizer, tempDir } = require('../support/rondo');

const PYTHON = '/usr/bin/python3';

function needs(probe) {
  if (sanitizer) return { skip: 'too slow under a sanitizer' };
  return { skip: run('sh', ['-c', probe]).status !== 0 && `\`${probe}\` fails` };
}

function directoryWith(files) {
  const directory = tempDir();
  for (const [name, contents] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(directory, name)), { recursive: true });
    fs.writeFileSync(path.join(directory, name), contents);
  }
  return directory;
}

// Gives the output of a command that must succeed and complain of nothing.
function outputOf(backend, cwd, command) {
  const env = { HOME: cwd, npm_config_offline: 'true', npm_config_update_notifier: 'false' };
  const result = rondo(['run', '--backend', backend, '--', ...command], { cwd, env });
  assert.deepEqual([result.status, result.stderr], [0, ''], result.stdout);
  return result.stdout;
}

// Prints 1 if the shell's parent has the layer. tests/cli shows that it then runs on rondo's loop.
const COUNT_LAYER = 'grep -c -m1 librondo-uv /proc/$PPID/maps';

const needsNpm = needs('command -v npm');
const needsCtest = needs('command -v ctest');
const needsNeovim = needs('command -v nvim');
const needsUvloop = needs(`${PYTHON} -c 'import uvloop'`);

for (const backend of backends) {
  test(`${backend}: npm installs a local package and runs the tests`, needsNpm, () => {
    const directory = directoryWith({
      'package.json': JSON.stringify({ scripts: { test: `node -p "require('answer')"` } }),
      'answer/package.json': JSON.stringify({
        name: 'answer',
        version: '1.0.0',
        scripts: { install: 'echo "module.exports = 42" >index.js' },
      }),
    });
    const flags = ['--install-links', '--no-audit', '--ignore-scripts=false', '--loglevel=error'];
    outputOf(backend, directory, ['npm', 'install', ...flags, './answer']);
    assert.equal(outputOf(backend, directory, ['npm', '--silent', 'test']), '42\n');
  });

  test(`${backend}: CTest collects output and statuses, and ends a test`, needsCtest, () => {
    const directory = directoryWith({
      'CTestTestfile.cmake': `
        add_test(talks sh -c [[seq 50000; ${COUNT_LAYER}; true]])
        set_tests_properties(talks PROPERTIES PASS_REGULAR_EXPRESSION "50000\n1\n")
        add_test(fails false)
        set_tests_properties(fails PROPERTIES WILL_FAIL ON)
        add_test(hangs sleep 60)
        set_tests_properties(hangs PROPERTIES TIMEOUT 0.1)`,
    });
    const { stdout } = rondo(['run', '--backend', backend, '--', 'ctest', '-j3'], {
      cwd: directory,
    });
    for (const line of [/talks \.+ +Passed/, /fails \.+ +Passed/, /hangs \.+\*+Timeout/])
      assert.match(stdout, line);
  });

  test(`${backend}: Neovim runs jobs, a terminal, RPC and timers`, needsNeovim, () => {
    const directory = directoryWith({
      'check.lua': `
        local seen = { vim.trim(vim.fn.system('${COUNT_LAYER}; true')) }
        local server = vim.fn.jobstart({ 'nvim', '--clean', '--embed', '--headless' }, { rpc = true })
        table.insert(seen, vim.rpcrequest(server, 'nvim_eval', '6 * 7'))
        vim.fn.jobstop(server)
        table.insert(seen, vim.fn.jobwait({ vim.fn.termopen('test -t 1 && exit 5') })[1])
        vim.defer_fn(function()
          io.write(table.concat(seen, ' '))
          vim.cmd('qall!')
        end, 1)`,
    });
    const command = ['nvim', '--clean', '--headless', '-c', 'luafile check.lua'];
    assert.equal(outputOf(backend, directory, command), '1 42 5');
  });

  test(`${backend}: uvloop serves, spawns, looks up and hears signals`, needsUvloop, () => {
    const directory = directoryWith({
      'check.py': `
import asyncio, os, signal, uvloop

async def echo(reader, writer):
    writer.write(await reader.read())
    writer.close()

async def main():
    loop = asyncio.get_running_loop()
    server = await asyncio.start_server(echo, '127.0.0.1', 0)
    port = server.sockets[0].getsockname()[1]
    reader, writer = await asyncio.open_connection('localhost', port)
    writer.write(bytes(3_000_000))
    writer.write_eof()
    size = len(await reader.read())
    child = await asyncio.create_subprocess_shell('${COUNT_LAYER}; exit 5', stdout=-1)
    output, _ = await child.communicate()
    caught = asyncio.Event()
    loop.add_signal_handler(signal.SIGUSR1, caught.set)
    await asyncio.to_thread(os.kill, os.getpid(), signal.SIGUSR1)
    await caught.wait()
    print(size, int(output), child.returncode)

uvloop.install()
asyncio.run(main())`,
    });
    assert.equal(outputOf(backend, directory, [PYTHON, 'check.py']), '3000000 1 5\n');
  });
}
