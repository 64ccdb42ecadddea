/* Writing a stream. */
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <rondo/pipe.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/schedule_hooks.h"
#include "io/stream.h"
#include "loop/dispatch.h"
#include "os/seccomp.h"

enum { WRITES_PER_TURN = 32 }; /* so that a fast peer does not starve the others */

struct rondo_write_op {
  rondo_write_op *next;
  struct iovec *pieces; /* those that are left */
  rondo_write_fn done;
  size_t written;
  uint32_t count;
  int fd; /* to send with the first byte: our own duplicate once the write has to wait */
  origin from;
  int16_t status;
  bool copying; /* it is a copying_write */
};

_Static_assert(sizeof(rondo_write_op) <= 48, "a write fits in a libuv request");

typedef struct copying_write {
  rondo_write_op op;
  struct iovec piece;
  void *context;
  void *copy;
} copying_write;

size_t stream_write_size(void) { return sizeof(copying_write); }

size_t rondo_write_op_size(void) { return sizeof(rondo_write_op); }

static ssize_t send_pieces(const stream *stream, const struct iovec *pieces, size_t count, int fd) {
  int flags = stream->flags & RONDO_STREAM_SIGPIPE ? 0 : MSG_NOSIGNAL;
  if (count == 1 && fd < 0 && seccomp_allows(CALLS_SOCKET_IO))
    return send(stream->watcher.fd, pieces->iov_base, pieces->iov_len, flags);
  struct msghdr message = {.msg_iov = (struct iovec *)pieces, .msg_iovlen = count};
  alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)] = {0};
  if (fd >= 0) {
    message.msg_control = control;
    message.msg_controllen = sizeof control;
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    *rights = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), &fd, sizeof fd);
  }
  return sendmsg(stream->watcher.fd, &message, flags);
}

static size_t bytes_in(const struct iovec *pieces, size_t count) {
  size_t bytes = 0;
  for (size_t i = 0; i < count; i++) bytes += pieces[i].iov_len;
  return bytes;
}

/* Under a filter that may forbid the socket calls, a libuv program gets the calls of libuv. */
static bool writes_as_file(const stream *stream) {
  return stream->not_socket ||
         (stream->flags & RONDO_STREAM_SIGPIPE && !seccomp_allows(CALLS_SOCKET_IO));
}

static ssize_t write_once(stream *stream, const struct iovec *pieces, size_t count, int fd) {
  if (count > IOV_MAX) count = IOV_MAX;
  size_t taken = 0;
  if (io_hooks && fd < 0)
    taken = io_hooks->take_write(stream->handle.loop, stream->watcher.fd, pieces, count);
  if (taken) return (ssize_t)taken;
  batch_before_write(stream, bytes_in(pieces, count));
  for (;;) {
    ssize_t size = !writes_as_file(stream) || fd >= 0 ? send_pieces(stream, pieces, count, fd)
                   : count == 1 ? write(stream->watcher.fd, pieces->iov_base, pieces->iov_len)
                                : writev(stream->watcher.fd, pieces, (int)count);
    if (size > 0 && io_hooks) io_hooks->after_write(stream->handle.loop, stream->watcher.fd);
    if (size >= 0) return size;
    if (errno == ENOTSOCK && !stream->not_socket)
      stream->not_socket = true;
    else if (errno != EINTR)
      return errno == ENOBUFS ? -EAGAIN : -errno;
  }
}

static void advance(rondo_write_op *op, size_t size) {
  op->written += size;
  for (; op->count && op->pieces->iov_len <= size; op->pieces++, op->count--)
    size -= op->pieces->iov_len;
  if (!size) return;
  op->pieces->iov_base = (char *)op->pieces->iov_base + size;
  op->pieces->iov_len -= size;
}

/* Writes until the kernel takes no more. Gives whether the write has ended, well or not. */
static bool write_on(stream *stream, rondo_write_op *op, int fd) {
  bool blocking = stream->flags & RONDO_STREAM_BLOCKING;
  for (;;) {
    uint32_t count = op->count;
    ssize_t size = write_once(stream, op->pieces, count, op->written ? -1 : fd);
    if (size >= 0) {
      *stream->queued -= (size_t)size;
      advance(op, (size_t)size);
      if (!op->count) return true;
      if (!blocking && count - op->count < IOV_MAX) return false;
    } else if (size != -EAGAIN) {
      op->status = (int16_t)size;
      return true;
    } else if (blocking) {
      poll(&(struct pollfd){stream->watcher.fd, POLLOUT, 0}, 1, -1);
    } else {
      return false;
    }
  }
}

static void end_write(stream *stream) {
  rondo_write_op *op = stream->unwritten;
  if (op->fd >= 0) close(op->fd);
  stream->unwritten = op->next;
}

void stream_write_queue(stream *stream) {
  if (!stream->unwritten || stream->connect) return;
  for (int writes = 0; writes < WRITES_PER_TURN && stream->unwritten; writes++) {
    if (!write_on(stream, stream->unwritten, stream->unwritten->fd)) break;
    end_write(stream);
  }
  stream_update(stream);
}

void stream_cancel_writes(stream *stream) {
  while (stream->unwritten) {
    stream->unwritten->status = -ECANCELED;
    end_write(stream);
  }
}

static void report(stream *stream, rondo_write_op *ended) {
  rondo_loop *loop = stream->handle.loop;
  rondo_write_op op = *ended;
  void *context = ended;
  /* The bytes of a failed write count until now, which tells a producer to stop. */
  *stream->queued -= bytes_in(op.pieces, op.count);
  if (op.copying) {
    context = ((copying_write *)ended)->context;
    free(((copying_write *)ended)->copy);
    slab_give(&stream_service_of(stream)->writes, ended);
  }
  operation_end(loop);
  if (op.done)
    DISPATCH(loop, RONDO_KIND_WRITE, op.from, op.done, context, op.status, op.written);
  else
    origin_cancel(loop, op.from);
}

/* Writes that end during these callbacks are reported in the next pending pass. */
void stream_report_writes(stream *stream) {
  size_t count = 0;
  for (rondo_write_op *op = stream->first; op != stream->unwritten; op = op->next) count++;
  while (count-- && stream->first != stream->unwritten) {
    rondo_write_op *op = stream->first;
    stream->first = op->next;
    report(stream, op);
  }
}

static int write_check(rondo_handle *handle, size_t count, int fd) {
  int error = count && count <= UINT32_MAX ? stream_check(handle) : -EINVAL;
  if (error) return error;
  const stream *sink = (stream *)handle;
  if (sink->watcher.fd < 0) return -EBADF;
  if (!(sink->flags & RONDO_STREAM_WRITABLE)) return -EPIPE;
  return fd >= 0 && !(sink->flags & RONDO_STREAM_PASS_FDS) ? -EINVAL : 0;
}

/* Tries the write, unless others come before it. Gives whether it has ended. */
static bool begin_write(stream *stream, rondo_write_op *op, int fd) {
  op->from = origin_here(stream->handle.loop, RONDO_KIND_WRITE);
  *stream->queued += bytes_in(op->pieces, op->count);
  return !stream->unwritten && !stream->connect && write_on(stream, op, fd);
}

static void enqueue(stream *stream, rondo_write_op *op, bool ended) {
  rondo_loop *loop = stream->handle.loop;
  *(stream->first ? &stream->last->next : &stream->first) = op;
  stream->last = op;
  operation_begin(loop);
  if (ended) {
    task_defer(loop, &stream->pending);
  } else if (!stream->unwritten) {
    stream->unwritten = op;
    stream_update(stream);
  }
}

/* For a write that cannot wait. If none of it has gone, it is refused and the stream is as before.
 * Otherwise it fails, and nothing may follow the gap. Gives whether it was refused. */
static bool give_up(stream *stream, rondo_write_op *op, int error) {
  if (!op->written) {
    *stream->queued -= bytes_in(op->pieces, op->count);
    return true;
  }
  op->status = (int16_t)error;
  stream->flags &= (uint8_t)~RONDO_STREAM_WRITABLE;
  return false;
}

/* For a write that has to wait. The descriptor has gone if the first byte has. */
static int keep_fd(rondo_write_op *op, int fd) {
  if (fd < 0 || op->written) return 0;
  op->fd = fcntl(fd, F_DUPFD_CLOEXEC, 3);
  return op->fd < 0 ? -errno : 0;
}

int rondo_write_start(rondo_handle *handle, rondo_write_op *op, struct iovec *pieces, size_t count,
                      int fd, rondo_write_fn done) {
  int error = op && pieces ? write_check(handle, count, fd) : -EINVAL;
  if (error) return error;
  stream *sink = (stream *)handle;
  *op = (rondo_write_op){.pieces = pieces, .done = done, .count = (uint32_t)count, .fd = -1};
  bool ended = begin_write(sink, op, fd);
  error = ended ? 0 : stream_attach(sink);
  if (!ended && !error) error = keep_fd(op, fd);
  if (error && give_up(sink, op, error)) {
    origin_cancel(handle->loop, op->from);
    return error;
  }
  enqueue(sink, op, ended || error);
  return 0;
}

/* The write moves to the front of those that wait, and ends there. */
int rondo_write_cancel(rondo_handle *handle, rondo_write_op *op) {
  int error = op ? stream_check(handle) : -EINVAL;
  if (error) return error;
  stream *sink = (stream *)handle;
  rondo_write_op **front = &sink->first;
  while (*front != sink->unwritten) front = &(*front)->next;
  rondo_write_op **link = front;
  while (*link && *link != op) link = &(*link)->next;
  if (!*link) return 0;
  if (link != front) {
    *link = op->next;
    if (sink->last == op) sink->last = CONTAINER_OF(link, rondo_write_op, next);
    op->next = *front;
    *front = sink->unwritten = op;
  }
  op->status = -ECANCELED;
  end_write(sink);
  task_defer(handle->loop, &sink->pending);
  return stream_update(sink);
}

static int keep_rest(stream *stream, copying_write *write) {
  int error = stream_attach(stream);
  if (error || !write->piece.iov_len) return error;
  write->copy = malloc(write->piece.iov_len);
  if (!write->copy) return -ENOMEM;
  write->piece.iov_base = memcpy(write->copy, write->piece.iov_base, write->piece.iov_len);
  return 0;
}

static int write_copying(rondo_handle *handle, const void *data, size_t size, int fd,
                         rondo_write_fn done, void *context) {
  int error = (data || !size) && size <= SSIZE_MAX ? write_check(handle, 1, fd) : -EINVAL;
  if (error) return error;
  stream *sink = (stream *)handle;
  slab *writes = &stream_service_of(sink)->writes;
  copying_write *write = slab_take(writes);
  if (!write) return -ENOMEM;
  *write = (copying_write){
      .op = {.pieces = &write->piece, .done = done, .count = 1, .fd = -1, .copying = true},
      .piece = {(void *)data, size},
      .context = context};
  bool ended = begin_write(sink, &write->op, fd);
  error = ended ? 0 : keep_rest(sink, write);
  if (!ended && !error) error = keep_fd(&write->op, fd);
  bool refused = error && give_up(sink, &write->op, error);
  if (refused || (ended && !done && !write->op.status)) {
    origin_cancel(handle->loop, write->op.from);
    free(write->copy);
    slab_give(writes, write);
    return error;
  }
  enqueue(sink, &write->op, ended || error);
  return 0;
}

int rondo_write(rondo_handle *handle, const void *data, size_t size, rondo_write_fn done,
                void *context) {
  return write_copying(handle, data, size, -1, done, context);
}

int rondo_write_with_fd(rondo_handle *handle, const void *data, size_t size, int fd,
                        rondo_write_fn done, void *context) {
  if (!size) return -EINVAL;
  return fcntl(fd, F_GETFD) < 0 ? -EBADF : write_copying(handle, data, size, fd, done, context);
}

ssize_t rondo_try_write(rondo_handle *handle, const struct iovec *pieces, size_t count, int fd) {
  stream *sink = (stream *)handle;
  int error = pieces ? stream_check(handle) : -EINVAL;
  if (error) return error;
  if (sink->connect || sink->unwritten || *sink->queued) return -EAGAIN;
  error = write_check(handle, count, fd);
  return error ? error : write_once(sink, pieces, count, fd);
}

size_t rondo_write_queued(const rondo_handle *handle) {
  return is_stream(handle) ? *((const stream *)handle)->queued : 0;
}

int rondo_write_count_in(rondo_handle *handle, size_t *counter) {
  int error = counter ? stream_check(handle) : -EINVAL;
  if (error) return error;
  *counter = rondo_write_queued(handle);
  ((stream *)handle)->queued = counter;
  return 0;
}
