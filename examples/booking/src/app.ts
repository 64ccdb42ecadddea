import Fastify, { type FastifyInstance } from 'fastify';
import { book, bookRacy } from './book';
import { cancel, cancelRacy, listCancellations } from './cancel';
import { overview, overviewRacy } from './overview';
import { closeStores, type Stores } from './stores';

const VERSIONS = {
  racy: { book: bookRacy, cancel: cancelRacy, overview: overviewRacy },
  fixed: { book, cancel, overview },
};

interface SeatRequest {
  Params: { seat: string };
  Body: { guest: string };
}

/** Serves each route twice: under /racy with a planted race, and under /fixed without. */
export function buildApp(stores: Stores): FastifyInstance {
  const app = Fastify();
  app.addHook('onClose', () => closeStores(stores));
  app.get('/cancellations', () => listCancellations(stores));

  for (const [name, version] of Object.entries(VERSIONS)) {
    app.get(`/${name}/overview`, () => version.overview(stores));

    app.post<SeatRequest>(`/${name}/seats/:seat`, async (request, reply) => {
      const booked = await version.book(stores, request.params.seat, request.body.guest);
      return reply.code(booked ? 201 : 409).send();
    });

    app.delete<SeatRequest>(`/${name}/seats/:seat`, async (request, reply) => {
      await version.cancel(stores, request.params.seat);
      return reply.code(204).send();
    });
  }
  return app;
}
