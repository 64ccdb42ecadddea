import { buildApp } from './app';
import { openStores } from './stores';

async function main(): Promise<void> {
  const app = buildApp(await openStores('theatre'));
  process.once('SIGTERM', () => app.close());
  console.log(await app.listen({ host: '127.0.0.1', port: Number(process.env.PORT ?? 3000) }));
}

void main();
