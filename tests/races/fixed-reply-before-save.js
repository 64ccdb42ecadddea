// The server answers once it has saved.
const assert = require('node:assert');
const fs = require('node:fs/promises');
const http = require('node:http');
const { text } = require('node:stream/consumers');
require('./scratch')({ draft: 'new', published: 'old' });

const server = http.createServer(async (request, response) => {
  if (request.method === 'GET') return response.end(await fs.readFile('published'));
  await fs.rename('draft', 'published');
  response.end();
});

function call(method) {
  const options = { host: '127.0.0.1', port: server.address().port, method, agent: false };
  return new Promise((resolve) => http.request(options, resolve).end()).then(text);
}

server.listen(0, '127.0.0.1', async () => {
  await call('POST');
  assert.strictEqual(await call('GET'), 'new');
  server.close();
});
