#ifndef IO_LISTENER_H
#define IO_LISTENER_H

#include <rondo/stream.h>

/* Listens on a bound stream, and gives each client as a readable and writable stream of the same
 * kind, with `stream_flags` besides. */
int listener_start_connections(rondo_handle *handle, int backlog, unsigned stream_flags,
                               rondo_connection_fn fn, void *context);

#endif
