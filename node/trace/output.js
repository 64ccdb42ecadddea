'use strict';
// What the program writes to stdout and stderr, with the line that wrote it.

const fs = require('node:fs');
const { intercept } = require('./follow.js');
const recorder = require('./recorder.js');
const sites = require('./sites.js');
const stack = require('../shared/stack.js');

/**
 * @param {unknown} chunk
 * @param {any} encoding
 */
function bytesOf(chunk, encoding) {
  if (typeof chunk === 'string')
    return Buffer.from(chunk, Buffer.isEncoding(encoding) ? encoding : 'utf8');
  if (ArrayBuffer.isView(chunk))
    return Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
  return undefined;
}

/**
 * A worker's output passes through its parent, but is already in the worker's own track.
 * @param {Function} above
 */
function isFromWorker(above) {
  return stack.capture(1, above)[0]?.getTypeName() === 'ReadableWorkerStdio';
}

/**
 * A file under `node --test` reports in V8's binary format, which the runner then prints as text.
 * @param {Buffer} bytes
 */
const isForTestRunner = (bytes) => bytes[0] === 0xff && process.env.NODE_TEST_CONTEXT === 'child-v8';

/**
 * @param {NodeJS.WriteStream} stream
 * @param {number} fd
 */
function followStream(stream, fd) {
  const inherited = !Object.hasOwn(stream, 'write');
  intercept(stream, 'write', ([chunk, encoding], above) => {
    const bytes = bytesOf(chunk, encoding);
    const place = sites.site(above);
    if (bytes && (place || !(isFromWorker(above) || isForTestRunner(bytes))))
      recorder.output(fd, bytes, place);
  });
  if (inherited) Object.defineProperty(stream, 'write', { enumerable: false });
}

/**
 * Node makes each stream when it is first asked for, and that is left so.
 * @param {'stdout' | 'stderr'} name
 * @param {number} fd
 */
function followLazyStream(name, fd) {
  const original = Object.getOwnPropertyDescriptor(process, name);
  if (!original?.get || !original.configurable) return;
  const make = original.get;
  const get = () => {
    Object.defineProperty(process, name, original);
    const stream = make.call(process);
    followStream(stream, fd);
    return stream;
  };
  Object.defineProperty(process, name, { ...original, get });
}

/** @type {Parameters<typeof intercept>[2]} */
function prepareWriteSync([fd, data, offset, length], above) {
  if (fd !== 1 && fd !== 2) return;
  // Node's own calls are on behalf of a stream.
  const place = stack.caller(above);
  let bytes = place && bytesOf(data, length);
  if (typeof data !== 'string' && typeof offset === 'number')
    bytes = bytes?.subarray(offset, typeof length === 'number' ? offset + length : undefined);
  if (bytes) recorder.output(fd, bytes, place);
}

function start() {
  followLazyStream('stdout', 1);
  followLazyStream('stderr', 2);
  intercept(fs, 'writeSync', prepareWriteSync);
}

module.exports = { start };
