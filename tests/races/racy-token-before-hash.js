// A session's token is taken to be ready by the time that the slower password hash is.
const assert = require('node:assert');
const crypto = require('node:crypto');
const { promisify } = require('node:util');

async function login(password) {
  const session = {};
  crypto.randomBytes(16, (error, token) => (session.token = token));
  session.key = await promisify(crypto.pbkdf2)(password, 'salt', 10_000, 32, 'sha256');
  return session;
}

login('secret').then((session) => assert.strictEqual(session.token.length, 16));
