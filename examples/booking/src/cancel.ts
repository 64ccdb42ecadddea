import type { Stores } from './stores';

/** Racy: it does not wait for the record, so the next request may not see it. */
export async function cancelRacy({ db }: Stores, seat: string): Promise<void> {
  await db.query('delete from bookings where seat = $1', [seat]);
  db.query('insert into cancellations values ($1)', [seat]).catch(console.error); // race
}

export async function cancel({ db }: Stores, seat: string): Promise<void> {
  await db.query('delete from bookings where seat = $1', [seat]);
  await db.query('insert into cancellations values ($1)', [seat]);
}

export async function listCancellations({ db }: Stores): Promise<string[]> {
  const { rows } = await db.query<{ seat: string }>('select seat from cancellations');
  return rows.map((row) => row.seat);
}
