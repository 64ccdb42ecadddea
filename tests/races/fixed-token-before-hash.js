// The login waits for both the token and the hash.
const assert = require('node:assert');
const crypto = require('node:crypto');
const { promisify } = require('node:util');

async function login(password) {
  const session = {};
  const token = promisify(crypto.randomBytes)(16);
  session.key = await promisify(crypto.pbkdf2)(password, 'salt', 10_000, 32, 'sha256');
  session.token = await token;
  return session;
}

login('secret').then((session) => assert.strictEqual(session.token.length, 16));
