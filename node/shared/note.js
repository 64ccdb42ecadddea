'use strict';
// Keeps a value on somebody else's object, unseen, and at a fraction of a WeakMap's cost.

// A constructor that returns another object makes its subclass add private fields to that object.
class Passthrough {
  /** @param {object} object */
  constructor(object) {
    return object;
  }
}

/**
 * @template T
 * @returns {{get(object: object): T | undefined, set(object: object, value: T): void}}
 */
function makeNote() {
  return class Note extends Passthrough {
    /** @type {T | undefined} */
    #value;

    /** @param {object} object */
    static get(object) {
      return #value in object ? object.#value : undefined;
    }

    /**
     * @param {object} object
     * @param {T} value
     */
    static set(object, value) {
      (#value in object ? object : new Note(object)).#value = value;
    }
  };
}

module.exports = { makeNote };
