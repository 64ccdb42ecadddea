'use strict';
// Tells when a listener will not be called again: it was removed, or its emitter has closed.

const { listeners } = require('node:events').prototype;
const dgram = require('node:dgram');
const { IncomingMessage, OutgoingMessage } = require('node:http');
const { isListed } = require('./waiting.js');

/** @type {(emitter: object, type: string | symbol) => Function[]} */
const listenersOf = (emitter, type) => listeners.call(emitter, type);

/** @param {dgram.Socket} socket */
function isClosedUdp(socket) {
  const key = Object.getOwnPropertySymbols(socket).find((it) => it.description === 'state symbol');
  return key !== undefined && Reflect.get(socket, key).handle === null;
}

/**
 * Only a listener of ours could learn this from the public API, and the program would see that.
 * @param {any} emitter
 * @returns {boolean}
 */
function isClosed(emitter) {
  const stream = emitter._readableState ?? emitter._writableState;
  if (stream) return stream.closeEmitted;
  if (emitter._connectionKey) return !emitter._handle && emitter._connections === 0;
  if (emitter._closesNeeded) return emitter._closesGot === emitter._closesNeeded;
  return emitter instanceof dgram.Socket ? isClosedUdp(emitter) : emitter._closed === true;
}

/**
 * Stands in for a WeakRef, whose target only a full collection frees. It is for HTTP's messages,
 * which come by the thousand, and which Node itself holds until they close.
 * @template {object} T
 */
class StrongRef {
  /** @param {T} target */
  constructor(target) {
    this.target = target;
  }

  deref() {
    return this.target;
  }
}

/**
 * @template {object} T
 * @param {StrongRef<T> | WeakRef<T>} ref
 */
const weakened = (ref) => (ref instanceof StrongRef ? new WeakRef(ref.target) : ref);

class Listener {
  called = false;

  /**
   * @param {object} emitter
   * @param {string | symbol} type
   * @param {Function} fn
   */
  constructor(emitter, type, fn) {
    const isMessage = emitter instanceof IncomingMessage || emitter instanceof OutgoingMessage;
    /** @type {StrongRef<object> | WeakRef<object>} */
    this.emitter = isMessage ? new StrongRef(emitter) : new WeakRef(emitter);
    this.type = type;
    /** @type {StrongRef<Function> | WeakRef<Function>} */
    this.fn = isMessage ? new StrongRef(fn) : new WeakRef(fn);
  }

  /** From now on it keeps neither the emitter nor the function alive. */
  weaken() {
    this.emitter = weakened(this.emitter);
    this.fn = weakened(this.fn);
  }

  /** Named as it is on a timer. */
  get _destroyed() {
    const [emitter, fn] = [this.emitter.deref(), this.fn.deref()];
    if (!emitter || !fn || !isListed(emitter, this.type, fn, listenersOf)) return true;
    return isClosed(emitter) && (this.called || this.type !== 'close');
  }
}

module.exports = { Listener };
