// Search as you type: the answer to an older query overwrites that to a newer one.
const assert = require('node:assert');
const http = require('node:http');
const { text } = require('node:stream/consumers');

const server = http.createServer((request, response) => response.end(`hits for ${request.url}`));
let shown;

function search(path) {
  const options = { host: '127.0.0.1', port: server.address().port, path, agent: false };
  return new Promise((resolve) => http.get(options, resolve)).then(text).then((hits) => {
    shown = hits;
  });
}

server.listen(0, '127.0.0.1', async () => {
  const first = search('/ro');
  await new Promise((resolve) => setTimeout(resolve, 5));
  await Promise.all([first, search('/rondo')]);
  assert.strictEqual(shown, 'hits for /rondo');
  server.close();
});
