/* A rondo stream on loopback, with a plain socket as its peer. */
#ifndef SUPPORT_CONNECTION_H
#define SUPPORT_CONNECTION_H

#include <rondo.h>

typedef struct connection {
  rondo_handle *stream;
  int peer; /* blocking */
} connection;

rondo_address loopback(int port);

/* A blocking socket that is connected to the listener. */
int connect_to(const rondo_handle *listener);

connection connection_open(rondo_loop *loop);

/* Passes single bytes for a number of turns, and leaves the stream reading. Start reading again to
 * get the callbacks. */
void connection_make_busy(connection *connection);

/* Runs turns until `*flag` is not 0. */
void run_until(rondo_loop *loop, const int *flag);

#endif
