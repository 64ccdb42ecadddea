'use strict';
// Gives the program the world's random numbers. Node's function always runs first, so that it checks
// the arguments and makes its job, and its result is then replaced. Key generation and TLS take their
// numbers from OpenSSL itself, and never come here.

const { makeSampler, placeOf } = require('./callers.js');
const { wrap } = require('./realms.js');

const NOTES = 2; // From rondo_world_flags.
const MAX_PLACES = 4;

const { apply } = Reflect;
const { floor } = Math;

/** @param {ArrayBufferView | ArrayBuffer} data */
const bytesOf = (data) =>
  ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) : new Uint8Array(data);

/**
 * The part of its first argument that randomFill fills. The offset and size count elements.
 * @param {any[]} given
 */
function partOf([data, offset, size]) {
  const width = data.BYTES_PER_ELEMENT ?? 1;
  const start = typeof offset === 'number' ? floor(offset * width) : 0;
  return bytesOf(data).subarray(start, typeof size === 'number' ? start + floor(size * width) : undefined);
}

/**
 * @param {import('./index.js').Addon} addon
 * @returns {(realm: import('./realms.js').Realm) => void}
 */
function start(addon) {
  const callerOf = makeSampler();
  /** @type {Set<string>} */
  const places = new Set();

  /**
   * Which stream a call draws from, or -1 to leave it alone. Packages have their own for what they
   * do by themselves, so that it does not shift the project's numbers.
   * @param {Function} above
   */
  function streamOf(above) {
    if (!addon.scheduleChooses()) return -1;
    const { owner, site } = callerOf(above);
    if (owner === 'tool') return -1;
    const place = site && places.size < MAX_PLACES && addon.scheduleFlags() & NOTES && placeOf(above);
    if (place && !places.has(place)) {
      places.add(place);
      addon.schedulePlace(0, place);
      addon.scheduleNoteDraw();
    }
    return Number(owner === 'project');
  }

  /** @type {(stream: number, size: number) => Buffer} */
  function drawBytes(stream, size) {
    const bytes = Buffer.alloc(size);
    addon.scheduleDrawBytes(stream, bytes);
    return bytes;
  }

  /**
   * @param {(stream: number, given: any[]) => (result: any) => any} draw Draws at the time of the
   * call, and gives what puts that into the result.
   * @returns {ProxyHandler<any>}
   */
  const replacing = (draw) => ({
    apply: function trap(original, self, given) {
      const stream = streamOf(trap);
      if (stream < 0) return apply(original, self, given);
      const at = given.findIndex((each) => typeof each === 'function');
      const callback = given[at];
      // For an empty buffer, Node calls back at once.
      let replace = (/** @type {any} */ result) => result;
      /** @type {(error: unknown, result: unknown) => void} */
      const done = (error, result) => (error ? callback(error) : callback(error, replace(result)));
      const result = apply(original, self, at < 0 ? given : [...given.slice(0, at), done, ...given.slice(at + 1)]);
      replace = draw(stream, given);
      return result === undefined ? result : replace(result);
    },
  });

  /** @type {(stream: number, size: number, into: (result: any) => Uint8Array) => (result: any) => any} */
  function filling(stream, size, into) {
    const bytes = drawBytes(stream, size);
    return (result) => {
      const part = into(result);
      part.set(bytes.subarray(0, part.length));
      return result;
    };
  }

  const randomBytes = replacing((stream, [size]) => filling(stream, floor(size), bytesOf));
  const randomFill = replacing((stream, given) => filling(stream, partOf(given).length, () => partOf(given)));
  const getRandomValues = replacing((stream, [data]) => filling(stream, data.byteLength, bytesOf));

  const randomUUID = replacing((stream) => {
    const bytes = drawBytes(stream, 16);
    bytes[6] = (bytes[6] & 0x0f) | 0x40;
    bytes[8] = (bytes[8] & 0x3f) | 0x80;
    return () => bytes.toString('hex').replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  });

  const randomInt = replacing((stream, [first, second]) => {
    const [least, end] = typeof second === 'number' ? [first, second] : [0, first];
    // A range has at most 48 bits, so 128 leave no bias to speak of.
    const bits = BigInt(`0x${drawBytes(stream, 16).toString('hex')}`);
    return () => least + Number(bits % BigInt(end - least));
  });

  if (process.versions.openssl) {
    const crypto = require('node:crypto');
    const exported = { randomBytes, randomFill, randomFillSync: randomFill, randomInt, randomUUID };
    for (const [name, handler] of Object.entries(exported)) wrap(crypto, name, handler);
    const webCrypto = Object.getPrototypeOf(crypto.webcrypto);
    wrap(webCrypto, 'getRandomValues', getRandomValues);
    wrap(webCrypto, 'randomUUID', randomUUID);
  }

  /** @type {ProxyHandler<() => number>} */
  const random = {
    apply: function trap(original) {
      const stream = streamOf(trap);
      return stream < 0 ? original() : addon.scheduleDrawNumber(stream);
    },
  };
  return ({ global }) => wrap(global.Math, 'random', random);
}

module.exports = { start };
