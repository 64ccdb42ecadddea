'use strict';
// What each step does, and which facts its result gives.

const crypto = require('node:crypto');
const fs = require('node:fs');
const { promisify } = require('node:util');

const { RECORDS, digest, kindOf } = require('./directory');

// Calls a function in the step's style. `done` gets (error, result), at once from a sync call.
function call(style, forms, args, done) {
  if (style === 'callback') return forms.callback(...args, done);
  if (style === 'promise') return forms.promise(...args).then((result) => done(null, result), done);
  let result;
  try {
    result = forms.sync(...args);
  } catch (error) {
    return done(error);
  }
  done(null, result);
}

const formsOf = (op) => ({ callback: fs[op], promise: fs.promises[op], sync: fs[`${op}Sync`] });

// Promises use the descriptor's FileHandle, which only the main thread has.
function descriptorForms(op, handle) {
  const onHandle = (_fd, ...args) => handle[op.replace(/^f/, '')](...args);
  return { ...formsOf(op), promise: handle ? onHandle : promisify(fs[op]) };
}

// The bytes tell which step wrote them.
const data = (step, size) => Buffer.alloc(size, 100 + step.id);

const bytesFacts = (bytes) => ({ length: bytes.length, bytes: digest(bytes) });

const statFacts = (stats) => ({
  kind: kindOf(stats),
  size: stats.isFile() ? stats.size : 0,
  mode: stats.mode.toString(8),
  links: stats.nlink,
});

const oneName =
  (facts) =>
  (run, _step, name, ...rest) => ({ args: [run.path(name), ...rest], facts });
const twoNames = (run, _step, from, to) => ({ args: [run.path(from), run.path(to)] });
const wholeFile = (run, step, name, size) => ({ args: [run.path(name), data(step, size)] });

const onDescriptor = (run, step, index, args, facts) =>
  run.fds[index] === null
    ? null
    : {
        forms: descriptorForms(step.op, run.handles?.[index]),
        args: [run.fds[index], ...args],
        facts,
      };

function drain(fd, done) {
  const record = Buffer.alloc(RECORDS.size);
  let allWhole = true;
  const next = () =>
    fs.read(fd, record, 0, record.length, null, (error, length) => {
      if (error || length === 0) return done(error, allWhole);
      allWhole &&= length === record.length && record[0] === record.at(-1);
      next();
    });
  next();
}

// Each takes the thread's run (interpreter.js), the step and the step's arguments. It gives the
// call's `args`, its `forms` unless they are those of `fs`, and a function from its result to
// `facts`; or null if the program has closed the descriptor.
const operations = {
  stat: oneName(statFacts),
  lstat: oneName(statFacts),
  access: oneName(),
  readlink: oneName((target) => ({ target })),
  readdir: oneName((names) => ({ names: names.join(' ') })),
  readFile: oneName(bytesFacts),
  unlink: oneName(),
  mkdir: oneName(),
  rmdir: oneName(),
  chmod: oneName(),
  rename: twoNames,
  link: twoNames,
  writeFile: wholeFile,
  appendFile: wholeFile,
  // The source is fixed: after a copy from a directory, libuv removes the destination and rondo, on
  // purpose, does not.
  copyFile: (run, _step, name) => ({ args: [__filename, run.path(name)] }),
  symlink: (run, _step, target, name) => ({ args: [target, run.path(name)] }),
  realpath: (run, _step, name) => ({
    forms: { ...formsOf('realpath'), callback: fs.realpath.native, sync: fs.realpathSync.native },
    args: [run.path(name)],
    facts: (path) => ({ path: path.replace(run.path(''), '') }),
  }),
  open: (run, _step, name, flags) => ({
    args: [run.path(name), flags],
    facts(file) {
      run.opened.push(file);
      return {};
    },
  }),

  fstat: (run, step, index) => onDescriptor(run, step, index, [], statFacts),
  ftruncate: (run, step, index, size) => onDescriptor(run, step, index, [size]),
  write: (run, step, index, size, position) =>
    onDescriptor(run, step, index, [data(step, size), 0, size, position], (result) => ({
      length: result.bytesWritten ?? result,
    })),
  read(run, step, index, size, position) {
    const buffer = Buffer.alloc(size);
    const facts = (result) => bytesFacts(buffer.subarray(0, result.bytesRead ?? result));
    return onDescriptor(run, step, index, [buffer, 0, size, position], facts);
  },
  close(run, step, index) {
    const closing = onDescriptor(run, step, index, []);
    run.fds[index] = null;
    return closing;
  },

  drain: (run) => ({
    forms: { callback: drain },
    args: [run.recordsFd],
    facts: (allWhole) => ({ 'all records whole': allWhole }),
  }),
  hash: () => ({
    forms: { callback: crypto.pbkdf2, promise: promisify(crypto.pbkdf2), sync: crypto.pbkdf2Sync },
    args: ['password', 'salt', 20, 16, 'sha256'],
  }),
  immediate: () => ({ forms: { callback: setImmediate }, args: [] }),
  exit: () => process.exit(0),
};

// Starts a step, and calls `done` with its facts.
function perform(run, step, done) {
  const operation = operations[step.op](run, step, ...step.args);
  if (!operation) return done({ status: 'closed before' });
  const { forms = formsOf(step.op), args, facts } = operation;
  call(step.style, forms, args, (error, result) =>
    done(error ? { status: error.code } : { status: 'ok', ...facts?.(result) }),
  );
}

module.exports = { perform };
