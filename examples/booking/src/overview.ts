import type { Stores } from './stores';

async function countVisit({ cache }: Stores): Promise<string> {
  const visits = await cache.incr('visits'); // race
  return `visits: ${visits}`;
}

async function countBookings({ db }: Stores): Promise<string> {
  const { rows } = await db.query<{ count: string }>('select count(*) from bookings'); // race
  return `bookings: ${rows[0].count}`;
}

/** Racy: the lines are collected as they come, and Redis only usually answers first. */
export async function overviewRacy(stores: Stores): Promise<string[]> {
  const lines: string[] = [];
  await Promise.all([countVisit, countBookings].map(async (count) => lines.push(await count(stores))));
  return lines;
}

export function overview(stores: Stores): Promise<string[]> {
  return Promise.all([countVisit(stores), countBookings(stores)]);
}
