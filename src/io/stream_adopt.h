/* Making a stream around a descriptor, and taking it back if a later step fails. */
#ifndef IO_STREAM_ADOPT_H
#define IO_STREAM_ADOPT_H

#include <fcntl.h>
#include <rondo/stream.h>
#include <unistd.h>

#include "loop/handle.h"

/* READABLE and WRITABLE, as the result of F_GETFL allows them. */
static inline unsigned stream_flags_for_access(int status_flags) {
  int access = status_flags & O_ACCMODE;
  return (access == O_WRONLY ? 0 : RONDO_STREAM_READABLE) |
         (access == O_RDONLY ? 0 : RONDO_STREAM_WRITABLE);
}

/* After an error there is no stream, and `fd` is still the caller's. */
static inline int stream_adopt(rondo_loop *loop, rondo_handle **stream, rondo_kind kind, int fd,
                               unsigned flags) {
  rondo_handle *made;
  int error = rondo_stream_create(loop, &made, kind);
  if (error) return error;
  error = rondo_stream_open(made, fd, flags);
  if (error)
    handle_discard(made);
  else
    *stream = made;
  return error;
}

/* Takes back an adopted stream that the user never saw, and closes its descriptor. */
static inline void stream_abandon(rondo_handle *stream) {
  stream->type->stop(stream);
  handle_discard(stream);
}

/* Makes a TCP or Unix stream with a new socket. */
static inline int stream_with_socket(rondo_loop *loop, rondo_handle **stream, int family,
                                     unsigned flags) {
  int fd = socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (fd < 0) return -errno;
  int error =
      stream_adopt(loop, stream, family == AF_UNIX ? RONDO_KIND_PIPE : RONDO_KIND_TCP, fd, flags);
  if (error) close(fd);
  return error;
}

/* Gives the user the stream or, after an error, takes it back if it was made. */
static inline int stream_hand_over(int error, rondo_handle *made, rondo_handle **stream) {
  if (!error)
    *stream = made;
  else if (made)
    stream_abandon(made);
  return error;
}

#endif
