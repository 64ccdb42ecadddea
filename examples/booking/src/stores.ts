import { Redis } from 'ioredis';
import { Pool } from 'pg';

export interface Stores {
  db: Pool;
  cache: Redis;
}

const TABLES = `
  create table if not exists bookings (seat text not null, guest text not null);
  create table if not exists cancellations (seat text not null)`;

/** Connects to DATABASE_URL and REDIS_URL. `venue` names the schema, and prefixes the keys. */
export async function openStores(venue: string): Promise<Stores> {
  const db = new Pool({ connectionString: process.env.DATABASE_URL, options: `-c search_path=${venue}` });
  await db.query(`create schema if not exists ${venue}; ${TABLES}`);
  const cache = new Redis(process.env.REDIS_URL ?? 'redis://127.0.0.1', { keyPrefix: `${venue}:` });
  await cache.ping();
  return { db, cache };
}

export async function closeStores({ db, cache }: Stores): Promise<void> {
  await db.end();
  await cache.quit();
}
