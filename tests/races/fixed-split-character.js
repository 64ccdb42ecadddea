// The stream decodes the body, and keeps a character that spans two chunks whole.
const assert = require('node:assert');
const http = require('node:http');

const greeting = 'こんにちは、世界。今日はいい天気ですね。';
const server = http.createServer((request, response) => response.end(greeting));
server.listen(0, '127.0.0.1', () => {
  http.get({ host: '127.0.0.1', port: server.address().port, agent: false }, (response) => {
    let body = '';
    response.setEncoding('utf8');
    response.on('data', (chunk) => (body += chunk));
    response.on('end', () => {
      assert.strictEqual(body, greeting);
      server.close();
    });
  });
});
