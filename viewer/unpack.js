'use strict';
// Reads the events that the page holds. cli/trace/packing.h describes their form.

/**
 * @typedef {Partial<Record<'name' | 'phase' | 'queue' | 'kind' | 'event' | 'at' | 'projectAt' | 'why'
 *   | 'woke' | 'waitedFor' | 'peer' | 'worker' | 'file' | 'signal' | 'method' | 'path' | 'text'
 *   | 'request', string>
 *   & Record<'stack', string[]>
 *   & Record<'code' | 'status' | 'duration' | 'running' | 'io' | 'timers' | 'loop' | 'queued'
 *   | 'covers', number>
 *   & Record<'internal' | 'unfinished' | 'repeats' | 'handled', boolean>>} Args
 *
 * @typedef {{ cat?: string, ph: string, name: string, pid: number, tid?: number, args: Args }} Shape
 *   What like events have in common: all but the numbers of `Field`, and the text of output.
 *
 * @typedef {(numbers: Float64Array, text: string) => void} Handler
 *   Takes one event of a shape. `numbers` is by `Field`, has NaN for what is absent, and is reused.
 */

const Field = {
  ts: 0,
  dur: 1,
  id: 2,
  turn: 3,
  schedule: 4,
  parent: 5,
  waited: 6,
  request: 7,
  awaited: 8,
  settledBy: 9,
  callback: 10,
  delay: 11,
  timeout: 12,
};
const FIELDS = Object.keys(Field);

const [AS_IT_IS, NEW_SHAPE, FIRST_SHAPE] = [0, 1, 2];
const SLOTS = 256;

/** @param {string} base64 */
async function inflate(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Response(bytes).body?.pipeThrough(new DecompressionStream('deflate'));
  const chunks = [];
  for (const reader = stream?.getReader(); reader; ) {
    const { value } = await reader.read();
    if (!value) break;
    chunks.push(value);
  }
  const all = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  chunks.reduce((at, chunk) => (all.set(chunk, at), at + chunk.length), 0);
  return all;
}

class Cursor {
  #bytes;
  #at = 0;
  #decoder = new TextDecoder('utf-8', { ignoreBOM: true });

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
  }

  number() {
    let value = 0;
    for (let weight = 1; ; weight *= 0x80) {
      const byte = this.#bytes[this.#at++];
      value += (byte & 0x7f) * weight;
      if (!(byte & 0x80)) return value;
    }
  }

  change() {
    const value = this.number();
    return value & 1 ? (1 - value) / 2 : value / 2;
  }

  text() {
    const size = this.number();
    return this.#decoder.decode(this.#bytes.subarray(this.#at, (this.#at += size)));
  }
}

/**
 * @param {Shape & { numbers: [string, number, number][] }} shape
 * @param {Handler} handler
 */
function layoutOf({ cat, numbers }, handler) {
  return {
    handler,
    hasText: cat === 'output',
    values: new Float64Array(FIELDS.length).fill(NaN),
    numbers: numbers.map(([name, slot, scale]) => ({ field: FIELDS.indexOf(name), slot, scale })),
  };
}

/**
 * Gives the trace's `rondo` object, once every event has gone to its handler.
 * @param {string} base64
 * @param {(shape: Shape) => Handler} handlerFor
 */
async function unpack(base64, handlerFor) {
  const cursor = new Cursor(await inflate(base64));
  const slots = new Float64Array(SLOTS);
  /** @type {ReturnType<typeof layoutOf>[]} */
  const layouts = [];
  for (;;) {
    const entry = cursor.number();
    if (entry === NEW_SHAPE) {
      const shape = JSON.parse(cursor.text());
      layouts.push(layoutOf(shape, handlerFor(shape)));
    } else if (entry === AS_IT_IS) {
      const event = JSON.parse(cursor.text());
      if (event.rondo) return event.rondo;
      const args = (event.args ??= {});
      const values = new Float64Array(FIELDS.map((name) => args[name] ?? event[name] ?? NaN));
      handlerFor(event)(values, args.text ?? '');
    } else {
      const { handler, hasText, values, numbers } = layouts[entry - FIRST_SHAPE];
      for (const { field, slot, scale } of numbers)
        values[field] = (slots[slot] += cursor.change()) / scale;
      handler(values, hasText ? cursor.text() : '');
    }
  }
}

module.exports = { Field, unpack };
