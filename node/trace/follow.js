'use strict';
// Proxies that look like the function behind them.

const recorder = require('./recorder.js');

/**
 * The handler of a proxy that tells when the program's function is called. Asking for the trap is
 * enough for that; as there is none, no frame is added to the program's stack traces.
 */
class Follower {
  id = 0;
  /** @type {string | undefined} */
  name;

  get apply() {
    const { recording, own } = recorder.state;
    if (recording && !own) this.entered();
    return undefined;
  }

  entered() {
    recorder.enter(this.id, this.name);
  }
}

/**
 * Puts a proxy in the place of a method. While the recording lasts, `prepare` sees each call first
 * and may change the arguments.
 * @param {Record<string, any>} object
 * @param {string} key
 * @param {(args: any[], above: Function, self: any) => void} prepare
 */
function intercept(object, key, prepare) {
  /** @type {NonNullable<ProxyHandler<Function>['apply']>} */
  const apply = (target, self, args) => {
    if (recorder.state.recording) prepare(args, apply, self);
    return Reflect.apply(target, self, args);
  };
  Reflect.set(object, key, new Proxy(object[key], { apply }));
}

module.exports = { Follower, intercept };
