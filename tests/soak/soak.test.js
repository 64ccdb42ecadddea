'use strict';

const assert = require('node:assert/strict');
const test = require('node:test');
const { sanitizer } = require('../support/rondo');
const { soak } = require('./soak');

// A sanitizer holds freed memory back, so use would not be flat.
test('a small soak moves bytes and timers, and ends cleanly', { skip: !!sanitizer }, async () => {
  const results = await soak({ seconds: 0.4, connections: 50, timers: 1000 }, () => {});
  for (const { server, client } of results) assert.ok(client.checked > 0 && server.changed > 0);
});
