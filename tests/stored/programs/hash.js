'use strict';
// A job that computes for long, whose duration the token keeps.
require('node:crypto').pbkdf2('a', 'b', 100_000, 64, 'sha512', () => console.log('hash'));
setTimeout(() => console.log('timer'), 1);
