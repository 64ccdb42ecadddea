/* TCP over IPv4 and IPv6. A connection is a stream: see <rondo/stream.h>. */
#ifndef RONDO_TCP_H
#define RONDO_TCP_H

#include <rondo/address.h>
#include <rondo/stream.h>

enum rondo_tcp_flags {
  RONDO_TCP_IPV6_ONLY = 1 << 0,  /* an IPv6 listener takes no IPv4 clients */
  RONDO_TCP_REUSE_PORT = 1 << 1, /* several listeners share the port and its clients */
  RONDO_TCP_NO_DELAY = 1 << 2,   /* the listener's connections send small writes at once */
};

/* Listens on `address`; port 0 picks a free one, which rondo_local_address gives. The listener is
 * active until it is closed. Errors are those of bind(2), such as -EADDRINUSE. */
RONDO_API int rondo_tcp_listen(rondo_loop *loop, rondo_handle **listener,
                               const rondo_address *address, unsigned flags, rondo_connection_fn fn,
                               void *context);

/* Starts to connect. The stream may be read and written at once, and must be closed whatever the
 * outcome. `done` runs in poll, or in the pending phase if the kernel refused at once. */
RONDO_API int rondo_tcp_connect(rondo_loop *loop, rondo_handle **stream,
                                const rondo_address *address, rondo_status_fn done, void *context);

RONDO_API int rondo_tcp_set_no_delay(rondo_handle *stream, bool on);

/* After `idle_seconds` of silence, sends up to `probes` probes, `interval_seconds` apart. An
 * `idle_seconds` of 0 turns that off. */
RONDO_API int rondo_tcp_set_keep_alive(rondo_handle *stream, unsigned idle_seconds,
                                       unsigned interval_seconds, unsigned probes);

/* Makes rondo_close reset the connection, and drop what the kernel has not sent. */
RONDO_API int rondo_tcp_set_reset_on_close(rondo_handle *stream);

#endif
