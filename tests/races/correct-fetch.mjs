// Requests on kept-alive connections, with a timeout that must not fire and one that must.
import { once } from 'node:events';
import http from 'node:http';

const server = http.createServer((request, response) => {
  if (request.url !== '/never') response.end(`é${request.url}`);
});
await once(server.listen(0, '127.0.0.1'), 'listening');

async function get(path, timeout) {
  const url = `http://127.0.0.1:${server.address().port}${path}`;
  return (await fetch(url, { signal: AbortSignal.timeout(timeout) })).text();
}

console.log(await Promise.all([get('/a', 1000), get('/b', 1000)]), await get('/c', 1000));
console.log(await get('/never', 200).catch(({ name }) => name));
server.closeAllConnections();
server.close();
