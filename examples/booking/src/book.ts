import type { Stores } from './stores';

/** Racy: a second guest may find the seat free before the first has taken it. */
export async function bookRacy({ db }: Stores, seat: string, guest: string): Promise<boolean> {
  const taken = await db.query('select 1 from bookings where seat = $1', [seat]); // race
  if (taken.rowCount) return false;
  await db.query('insert into bookings values ($1, $2)', [seat, guest]); // race
  return true;
}

/** Looks and takes under a lock on the seat. */
export async function book({ db }: Stores, seat: string, guest: string): Promise<boolean> {
  const client = await db.connect();
  try {
    await client.query('begin');
    await client.query('select pg_advisory_xact_lock(hashtext($1))', [seat]);
    const taken = await client.query('select 1 from bookings where seat = $1', [seat]);
    if (!taken.rowCount) await client.query('insert into bookings values ($1, $2)', [seat, guest]);
    await client.query('commit');
    client.release();
    return !taken.rowCount;
  } catch (error) {
    client.release(true);
    throw error;
  }
}
