import type { FastifyInstance } from 'fastify';
import { buildApp } from '../src/app';
import { openStores } from '../src/stores';

/** Gives each test of the calling suite a new app, with empty stores. */
export function useService(venue: string): () => FastifyInstance {
  let app: FastifyInstance;
  beforeEach(async () => {
    const stores = await openStores(venue);
    await stores.db.query('delete from bookings; delete from cancellations');
    await stores.cache.del('visits');
    app = buildApp(stores);
    await app.ready();
  });
  afterEach(() => app.close());
  return () => app;
}
