'use strict';
// Stands in front of JavaScript's own functions, also in the contexts in which Jest and Vitest run tests.

const vm = require('node:vm');

/**
 * @typedef {object} Realm
 * @property {any} global
 * @property {(name: string, handler: ProxyHandler<any>) => void} wrapClass
 */

const { apply, defineProperty, deleteProperty, getOwnPropertyDescriptor, set } = Reflect;

/** @type {WeakSet<object>} A context may have been given another's. */
const wrappers = new WeakSet();

/**
 * A proxy keeps the function's name, length and realm.
 * @type {(holder: any, name: string, handler: ProxyHandler<any>) => any}
 */
function wrap(holder, name, handler) {
  const original = holder?.[name];
  if (typeof original !== 'function' || wrappers.has(original)) return undefined;
  const wrapper = new Proxy(original, handler);
  wrappers.add(wrapper);
  return set(holder, name, wrapper) ? wrapper : undefined;
}

/** @type {(global: any, sandbox?: object) => Realm} */
const realmOf = (global, sandbox) => ({
  global,
  wrapClass(name, handler) {
    if (sandbox && name in sandbox) return;
    const wrapper = wrap({ [name]: global[name] }, name, handler);
    if (!wrapper || !defineProperty(global, name, { ...getOwnPropertyDescriptor(global, name), value: wrapper })) return;
    set(wrapper.prototype, 'constructor', wrapper);
    // Node has copied it to the program's object.
    if (sandbox) deleteProperty(sandbox, name);
  },
});

/** @param {(realm: Realm) => void} prepare Gets this realm now, and each that vm.createContext makes. */
function eachRealm(prepare) {
  prepare(realmOf(globalThis));
  const { isContext, Script } = vm;
  const { isProxy } = require('node:util').types;
  const getGlobal = new Script('this', { filename: __filename });
  wrap(vm, 'createContext', {
    apply(create, self, given) {
      const isNew = !(given[0] instanceof Object && isContext(given[0]));
      /** @type {object} */
      const context = apply(create, self, given);
      // A proxy would see every step of this.
      if (!isNew || isProxy(context)) return context;
      const global = getGlobal.runInContext(context);
      prepare(realmOf(global, global === context ? undefined : context));
      return context;
    },
  });
}

module.exports = { eachRealm, wrap };
