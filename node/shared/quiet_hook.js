'use strict';
// async_hooks without its tracking of promises, which is slow and leaves marks that console.log
// shows. Node turns that on after all if the program enables a hook of its own.

const { createHook } = require('node:async_hooks');
const { promiseHooks } = require('node:v8');

/** @param {import('node:async_hooks').HookCallbacks} callbacks */
function enableQuietHook(callbacks) {
  const createPromiseHook = promiseHooks.createHook;
  Reflect.set(promiseHooks, 'createHook', () => () => {});
  const hook = createHook(callbacks).enable();
  Reflect.set(promiseHooks, 'createHook', createPromiseHook);
  return hook;
}

module.exports = { enableQuietHook };
