/* A stream that has been read in many turns. */
#ifndef UV_BUSY_CONNECTION_H
#define UV_BUSY_CONNECTION_H

#include "support/uv_fixture.h"

enum { BUSY_BUFFER_SIZE = 16 };

/* Called with the size of each read that gave bytes, unless it is NULL, as both calls below leave
 * it. */
extern void (*on_busy_read)(uv_stream_t *stream, ssize_t size);

/* Opens `fd` as the stream, which is left reading. */
void make_busy(uv_loop_t *loop, uv_tcp_t *stream, int fd, int peer);

/* The same on a TCP connection. Gives the peer. */
int open_busy_connection(uv_loop_t *loop, uv_tcp_t *stream);

#endif
