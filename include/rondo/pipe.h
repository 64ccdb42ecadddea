/* Pipes and Unix sockets. Each is a stream: see <rondo/stream.h>.
 *
 * A socket's name is a path, or "@" and a name in the abstract namespace, which has no file. One
 * that is longer than RONDO_UNIX_NAME_MAX bytes gives -ENAMETOOLONG.
 *
 * `flags` is 0, or RONDO_STREAM_PASS_FDS for a stream that sends and receives descriptors. */
#ifndef RONDO_PIPE_H
#define RONDO_PIPE_H

#include <rondo/stream.h>

#define RONDO_UNIX_NAME_MAX 107

/* Listens on `name`; `flags` are for the connections. The listener is active until it is closed,
 * which also removes its file. Errors are those of bind(2): -EADDRINUSE if the file exists. */
RONDO_API int rondo_unix_listen(rondo_loop *loop, rondo_handle **listener, const char *name,
                                unsigned flags, rondo_connection_fn fn, void *context);

/* Starts to connect. The stream may be read and written at once, and must be closed whatever the
 * outcome. `done` runs in poll, or in the pending phase with an error such as -ENOENT,
 * -ECONNREFUSED, or -EAGAIN if the listener's queue is full. */
RONDO_API int rondo_unix_connect(rondo_loop *loop, rondo_handle **stream, const char *name,
                                 unsigned flags, rondo_status_fn done, void *context);

/* Makes two streams that are connected to each other. */
RONDO_API int rondo_unix_pair(rondo_loop *loop, rondo_handle *streams[2], unsigned flags);

/* Makes a stream of an open pipe, FIFO or connected socket, and sets O_NONBLOCK on it. The stream
 * owns `fd`, unless `flags` has RONDO_STREAM_BORROWED, as suits the standard streams. Writing to a
 * pipe that has no reader raises SIGPIPE. -EINVAL for another kind of file, -ENOTSOCK if a pipe is
 * to pass descriptors, -EEXIST if the loop is already waiting on `fd`. */
RONDO_API int rondo_pipe_open(rondo_loop *loop, rondo_handle **stream, int fd, unsigned flags);

/* As rondo_write, and sends a copy of `fd` with the first byte, so `size` must not be 0. The caller
 * may close `fd` at once. The peer's read callback gets the bytes, and then the descriptor from
 * rondo_received_fd_take. -EINVAL unless the stream has RONDO_STREAM_PASS_FDS. */
RONDO_API int rondo_write_with_fd(rondo_handle *stream, const void *data, size_t size, int fd,
                                  rondo_write_fn done, void *context);

#endif
