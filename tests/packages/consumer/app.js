// Serves one request to itself. Prints the answer, and the layer that is loaded.
const fs = require('node:fs');
const http = require('node:http');

const server = http.createServer(function answer(_request, response) {
  response.end('hello');
});
server.listen(0, '127.0.0.1', () => {
  http.get({ host: '127.0.0.1', port: server.address().port, agent: false }, (response) => {
    response.on('data', (body) => console.log(`${body}`));
    response.on('end', function finish() {
      console.log(fs.readFileSync('/proc/self/maps', 'utf8').match(/\/.*librondo-uv\.so/)?.[0]);
      server.close();
    });
  });
});
