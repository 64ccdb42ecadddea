/* Reading a stream, and the descriptors that arrive with its bytes. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/schedule_hooks.h"
#include "io/stream.h"
#include "loop/dispatch.h"
#include "os/seccomp.h"

enum {
  BUFFER_SIZE = 64 * 1024,
  READS_PER_TURN = 32,   /* so that a fast peer does not starve the others */
  FDS_PER_MESSAGE = 253, /* the kernel's limit */
};

typedef struct received_fds {
  size_t count;
  int fds[];
} received_fds;

static int keep_fds(stream *stream, const unsigned char *data, size_t count) {
  size_t had = stream->received ? stream->received->count : 0;
  received_fds *all = realloc(stream->received, sizeof *all + (had + count) * sizeof(int));
  if (!all) {
    for (size_t i = 0; i < count; i++) close(((const int *)data)[i]);
    return -ENOMEM;
  }
  memcpy(all->fds + had, data, count * sizeof(int));
  all->count = had + count;
  stream->received = all;
  return 0;
}

static ssize_t read_with_fds(stream *stream, struct iovec buffer) {
  alignas(struct cmsghdr) char control[CMSG_SPACE(FDS_PER_MESSAGE * sizeof(int))];
  struct msghdr message = {.msg_iov = &buffer,
                           .msg_iovlen = 1,
                           .msg_control = control,
                           .msg_controllen = sizeof control};
  ssize_t size = recvmsg(stream->watcher.fd, &message, MSG_CMSG_CLOEXEC | MSG_DONTWAIT);
  if (size < 0) return -errno;
  for (struct cmsghdr *part = CMSG_FIRSTHDR(&message); part; part = CMSG_NXTHDR(&message, part)) {
    if (part->cmsg_level != SOL_SOCKET || part->cmsg_type != SCM_RIGHTS) continue;
    int error = keep_fds(stream, CMSG_DATA(part), (part->cmsg_len - CMSG_LEN(0)) / sizeof(int));
    if (error) return error;
  }
  /* The kernel has dropped a descriptor for want of room. libuv's programs expect only its absence.
   */
  bool tells =
      message.msg_flags & MSG_CTRUNC && !(stream->handle.loop->flags & RONDO_LOOP_LIBUV_RULES);
  int error = tells ? keep_fds(stream, (const unsigned char *)&(int){-EMFILE}, 1) : 0;
  return error ? error : size;
}

/* Every read of a stream passes through here. recv spares the checks that read makes for a file.
 * Whoever shares the socket may have made it blocking. */
static ssize_t read_once(stream *stream, struct iovec buffer) {
  batch_before_read(stream);
  if (io_hooks)
    buffer.iov_len = io_hooks->read_size(stream->handle.loop, stream->watcher.fd, buffer.iov_len);
  for (;;) {
    int fd = stream->watcher.fd;
    ssize_t size;
    if (stream->flags & RONDO_STREAM_PASS_FDS) {
      size = read_with_fds(stream, buffer);
    } else {
      size = stream->not_socket || !seccomp_allows(CALLS_SOCKET_IO)
                 ? read(fd, buffer.iov_base, buffer.iov_len)
                 : recv(fd, buffer.iov_base, buffer.iov_len, MSG_DONTWAIT);
      if (size < 0) size = -errno;
    }
    if (size == -ENOTSOCK && !stream->not_socket)
      stream->not_socket = true;
    else if (size != -EINTR)
      return size;
  }
}

static void deliver(stream *stream, const char *data, ssize_t size) {
  stream_reader reader = stream->reader;
  rondo_handle *handle = &stream->handle;
  bool goes_on = size > 0 || size == -EAGAIN || size == -ENOBUFS;
  if (!goes_on) {
    if (size < 0) stream->flags &= (uint8_t) ~(RONDO_STREAM_READABLE | RONDO_STREAM_WRITABLE);
    stream->reading = false;
    if (!handle->is_closed) stream_update(stream);
  }
  if (reader.supply || size != -EAGAIN)
    DISPATCH(handle->loop, handle->type->kind, handle->from, reader.fn, reader.context, handle,
             data, size);
}

typedef enum read_outcome { READ_FULL, READ_SHORT, READ_NOTHING } read_outcome;

/* `at_end` says that a failure means only the end of the stream. */
static read_outcome read_and_deliver(stream *stream, bool at_end) {
  struct iovec buffer = stream->reader.supply
                            ? stream->reader.supply(stream->reader.context)
                            : (struct iovec){stream_service_of(stream)->buffer, BUFFER_SIZE};
  ssize_t size = -ENOBUFS;
  if (buffer.iov_base && buffer.iov_len)
    size = stream->reading ? read_once(stream, buffer) : -EAGAIN;
  if (at_end && (size == -EAGAIN || size == -EIO || size == -ECONNRESET) && stream->reading)
    size = 0;
  bool drained = stream->reading && size != -ENOBUFS && size < (ssize_t)buffer.iov_len;
  deliver(stream, buffer.iov_base, size);
  if (size <= 0) return READ_NOTHING;
  return drained ? READ_SHORT : READ_FULL;
}

void stream_read(stream *stream, unsigned events) {
  bool at_end = (events & (RONDO_HANG_UP | RONDO_READABLE | RONDO_ERROR)) == RONDO_HANG_UP;
  bool ends_promptly = (events & RONDO_HANG_UP) && (stream->flags & RONDO_STREAM_PROMPT_END);
  for (int reads = 0; reads < READS_PER_TURN && stream->reading; reads++) {
    read_outcome outcome = read_and_deliver(stream, at_end);
    if (outcome == READ_NOTHING || (outcome == READ_SHORT && !ends_promptly)) return;
    if (outcome == READ_SHORT) at_end = true;
  }
}

static int start_reading(rondo_handle *handle, stream_reader reader) {
  int error = reader.fn ? stream_check(handle) : -EINVAL;
  if (error) return error;
  stream *source = (stream *)handle;
  if (!(source->flags & RONDO_STREAM_READABLE) || source->listening) return -ENOTCONN;
  stream_service *service = stream_service_of(source);
  if (!reader.supply && !service->buffer) service->buffer = malloc(BUFFER_SIZE);
  error = reader.supply || service->buffer ? stream_attach(source) : -ENOMEM;
  if (error) return error;
  source->reader = reader;
  source->reading = true;
  origin_replace(handle->loop, &handle->from, handle->type->kind);
  return stream_update(source);
}

int rondo_read_start(rondo_handle *handle, rondo_read_fn fn, void *context) {
  return start_reading(handle, (stream_reader){fn, NULL, context});
}

int rondo_read_start_into(rondo_handle *handle, rondo_buffer_fn supply, rondo_read_fn fn,
                          void *context) {
  return supply ? start_reading(handle, (stream_reader){fn, supply, context}) : -EINVAL;
}

int rondo_read_stop(rondo_handle *handle) {
  int error = stream_check(handle);
  if (error) return error;
  if (((stream *)handle)->reading) origin_cancel(handle->loop, handle->from);
  ((stream *)handle)->reading = false;
  return stream_update((stream *)handle);
}

int rondo_received_fd_count(const rondo_handle *handle) {
  if (!is_stream(handle)) return -EINVAL;
  const received_fds *received = ((const stream *)handle)->received;
  return received ? (int)received->count : 0;
}

int rondo_received_fd_peek(const rondo_handle *handle) {
  int count = rondo_received_fd_count(handle);
  if (count <= 0) return count ? count : -EAGAIN;
  return ((const stream *)handle)->received->fds[0];
}

int rondo_received_fd_take(rondo_handle *handle) {
  int error = stream_check(handle);
  int fd = error ? error : rondo_received_fd_peek(handle);
  if (error || fd == -EAGAIN) return fd;
  received_fds *received = ((stream *)handle)->received;
  memmove(received->fds, received->fds + 1, --received->count * sizeof(int));
  return fd;
}

void stream_drop_received(stream *stream) {
  for (size_t i = 0; stream->received && i < stream->received->count; i++)
    close(stream->received->fds[i]);
  free(stream->received);
  stream->received = NULL;
}
