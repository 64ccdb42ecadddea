/* Streams of bytes: TCP connections, pipes, Unix sockets and terminals, and their listeners. */
#ifndef RONDO_STREAM_H
#define RONDO_STREAM_H

#include <rondo/types.h>
#include <sys/socket.h>
#include <sys/types.h>
#include <sys/uio.h>

/* Runs in poll. `size` is the number of bytes at `data`, 0 at the end of the stream, or a negative
 * errno. Reading stops at the end and on an error. The bytes are the loop's, and are good only
 * until the callback returns. */
typedef void (*rondo_read_fn)(void *context, rondo_handle *stream, const char *data, ssize_t size);

/* `written` is how many bytes the kernel took, even if `status` is an error. */
typedef void (*rondo_write_fn)(void *context, int status, size_t written);

/* Runs in poll with a new connection, which the callback then owns; or with NULL and a negative
 * errno, after which the listener goes on. On -EMFILE the waiting clients were turned away. */
typedef void (*rondo_connection_fn)(void *context, rondo_handle *connection, int status);

/* Starts or resumes reading. -ENOTCONN if the stream cannot be read. */
RONDO_API int rondo_read_start(rondo_handle *stream, rondo_read_fn fn, void *context);

/* Pauses reading. Nothing more is taken from the kernel, so the peer is pushed back. */
RONDO_API int rondo_read_stop(rondo_handle *stream);

/* Writes after all earlier writes. What the kernel does not take at once is copied, so `data` is
 * the caller's again on return. `done` may be NULL. It runs once all bytes are in the kernel or the
 * write has failed: in poll, or in the pending phase if that happened at once. -EPIPE after a
 * shutdown, or if the stream cannot be written. Writing to a socket raises no SIGPIPE. */
RONDO_API int rondo_write(rondo_handle *stream, const void *data, size_t size, rondo_write_fn done,
                          void *context);

/* The bytes that wait for the kernel. For back-pressure, stop producing while this is large, and go
 * on from a write's callback. */
RONDO_API size_t rondo_write_queued(const rondo_handle *stream);

/* Ends the outgoing half after all earlier writes. `done` may be NULL. -ENOTCONN if the stream
 * cannot be written. */
RONDO_API int rondo_shutdown(rondo_handle *stream, rondo_status_fn done, void *context);

enum rondo_stream_flags {
  RONDO_STREAM_READABLE = 1 << 0,
  RONDO_STREAM_WRITABLE = 1 << 1,
  RONDO_STREAM_BLOCKING = 1 << 2, /* a write returns only when the kernel has all of it */
  RONDO_STREAM_PASS_FDS = 1 << 3, /* a Unix socket that carries descriptors */
  RONDO_STREAM_BORROWED = 1 << 4, /* closing the stream leaves its descriptor open */
  RONDO_STREAM_SIGPIPE = 1 << 5,  /* writing to a closed socket raises SIGPIPE, as write(2) does */
  /* Once the peer has hung up, the end of the stream follows its last bytes in the same poll, and
   * takes the place of a reset. A child's output then ends before its exit is reported. */
  RONDO_STREAM_PROMPT_END = 1 << 6,
};

/* The stream's rondo_stream_flags. A shutdown clears WRITABLE; a failed read clears it and
 * READABLE. */
RONDO_API unsigned rondo_stream_get_flags(const rondo_handle *stream);

/* Leaves new clients in the kernel's queue, or takes them again. The listener stays active. */
RONDO_API int rondo_listener_pause(rondo_handle *listener, bool paused);

/* The descriptors that have arrived on a RONDO_STREAM_PASS_FDS stream, with the bytes that a read
 * callback got, and wait to be taken. Taking one makes it the caller's. -EAGAIN if none waits.
 * -EMFILE takes the place of those of a message for which the process had no room. */
RONDO_API int rondo_received_fd_count(const rondo_handle *stream);
RONDO_API int rondo_received_fd_peek(const rondo_handle *stream);
RONDO_API int rondo_received_fd_take(rondo_handle *stream);

/* Writes what the kernel takes now, and gives the count. -EAGAIN if that is nothing, or if earlier
 * writes or a connect are unfinished. `fd`, unless it is -1, is sent along. */
RONDO_API ssize_t rondo_try_write(rondo_handle *stream, const struct iovec *pieces, size_t count,
                                  int fd);

#endif
