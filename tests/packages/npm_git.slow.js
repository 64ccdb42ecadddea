'use strict';
// This compiles everything anew, and npm fetches the development tools: `make test-packages`.

const { test } = require('node:test');

const { assertWorksFromNpm, commitSources } = require('./outside');

test('npm builds the package from a git URL', () => assertWorksFromNpm(`git+${commitSources()}`, []));
