'use strict';

const assert = require('node:assert/strict');
const test = require('node:test');

const { backends, sanitizer } = require('../support/rondo');
const { compare, programsFrom } = require('./compare');
const { onRondo } = require('./runner');

const node = process.env.RONDO_TEST_NODE ?? process.execPath;

// Many Node processes are too slow under a sanitizer.
const options = { skip: Boolean(sanitizer) };

test(
  'what stock Node always gives for overlapping file operations, rondo gives',
  options,
  async () => {
    const { facts, fault } = await compare(node, backends.map(onRondo), programsFrom(0, 48));
    if (fault) assert.fail(fault);
    assert.ok(facts > 1000, `only ${facts} facts were compared`);
  },
);
