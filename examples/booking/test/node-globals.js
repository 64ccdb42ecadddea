'use strict';
// The tests are written once, with the globals that Vitest, Jest and Mocha share.

const { describe, it, beforeEach, afterEach } = require('node:test');

Object.assign(globalThis, { describe, it, beforeEach, afterEach });
