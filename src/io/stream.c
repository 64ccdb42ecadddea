/* A stream's life: made, connected, shut down, closed. */
#include "io/stream.h"

#include <stdlib.h>
#include <unistd.h>

#include "io/pipe.h"
#include "io/schedule_hooks.h"
#include "io/terminal.h"
#include "loop/dispatch.h"

_Static_assert(sizeof(stream) + sizeof(interest) <= 256, "an idle connection stays small");

enum { KNOWN_FLAGS = (RONDO_STREAM_PROMPT_END << 1) - 1 };

static int start_service(rondo_loop *loop, void *state) {
  (void)loop;
  *(stream_service *)state = (stream_service){.steps.size = sizeof(stream_step),
                                              .writes.size = (uint32_t)stream_write_size(),
                                              .spare_fd = -1};
  return 0;
}

static void stop_service(rondo_loop *loop, void *state) {
  (void)loop;
  stream_service *service = state;
  batch_destroy(&service->batch);
  slab_destroy(&service->steps);
  slab_destroy(&service->writes);
  free(service->buffer);
  if (service->spare_fd >= 0) close(service->spare_fd);
}

static const service_type stream_service_type = {.slot = SERVICE_STREAMS,
                                                 .size = sizeof(stream_service),
                                                 .start = start_service,
                                                 .stop = stop_service};

int stream_update(stream *stream) {
  bool input =
      stream->listening ? !stream->listener.paused && !stream->listener.rest : stream->reading;
  bool output = stream->unwritten || (stream->connect && !stream->connect->error);
  handle_set_active(&stream->handle, stream->reading || stream->listening);
  if (stream->watcher.fd < 0) return 0;
  return watcher_set(stream->handle.loop, &stream->watcher,
                     (input ? RONDO_READABLE : 0U) | (output ? RONDO_WRITABLE : 0U));
}

int stream_attach(stream *stream) { return watcher_attach(stream->handle.loop, &stream->watcher); }

/* A pipe has the room for its connect behind it: uv_pipe_connect has no way to refuse. */
static stream_step *own_step(stream *stream, rondo_kind kind) {
  bool has_room = kind == RONDO_KIND_CONNECT && stream->handle.type->kind == RONDO_KIND_PIPE;
  return has_room ? (stream_step *)(stream + 1) : NULL;
}

static int begin_step(stream *stream, stream_step **slot, rondo_kind kind, rondo_status_fn done,
                      void *context) {
  stream_step *step = own_step(stream, kind);
  if (!step) step = slab_take(&stream_service_of(stream)->steps);
  if (!step) return -ENOMEM;
  *step = (stream_step){done, context, origin_here(stream->handle.loop, kind), 0};
  *slot = step;
  operation_begin(stream->handle.loop);
  return 0;
}

static void end_step(stream *stream, stream_step **slot, rondo_kind kind, int status) {
  rondo_loop *loop = stream->handle.loop;
  stream_step step = **slot;
  if (!own_step(stream, kind)) slab_give(&stream_service_of(stream)->steps, *slot);
  *slot = NULL;
  operation_end(loop);
  stream_update(stream);
  if (step.done)
    DISPATCH(loop, kind, step.from, step.done, step.context, status);
  else
    origin_cancel(loop, step.from);
}

static int socket_error(int fd) {
  int error = 0;
  socklen_t length = sizeof error;
  return getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &length) < 0 ? -errno : -error;
}

static void finish_connect(stream *stream) {
  int error = stream->connect->error ? stream->connect->error : socket_error(stream->watcher.fd);
  end_step(stream, &stream->connect, RONDO_KIND_CONNECT, error);
  if (stream->handle.is_closed) return;
  if (error && !stream->connect) {
    stream_cancel_writes(stream);
    stream_update(stream);
    stream_report_writes(stream);
  }
  if (stream->shutdown && !stream->unwritten) task_defer(stream->handle.loop, &stream->pending);
}

static void flush(stream *stream) {
  stream_write_queue(stream);
  stream_report_writes(stream);
  if (!stream->shutdown || stream->unwritten || stream->connect) return;
  if (stream->handle.is_closed) return;
  rondo_batch_flush();
  if (io_hooks) io_hooks->before_end(stream->handle.loop, stream->watcher.fd, false);
  int status = shutdown(stream->watcher.fd, SHUT_WR) < 0 ? -errno : 0;
  end_step(stream, &stream->shutdown, RONDO_KIND_SHUTDOWN, status);
}

static void on_ready(rondo_loop *loop, watcher *watcher, unsigned events) {
  (void)loop;
  stream *ready = CONTAINER_OF(watcher, stream, watcher);
  if (ready->listening) {
    listener_accept(ready);
  } else if (ready->connect) {
    finish_connect(ready);
  } else {
    if (events & (RONDO_READABLE | RONDO_ERROR | RONDO_HANG_UP)) stream_read(ready, events);
    if (events & (RONDO_WRITABLE | RONDO_ERROR | RONDO_HANG_UP) && !ready->handle.is_closed)
      flush(ready);
  }
}

static void on_pending(rondo_loop *loop, task *pending) {
  (void)loop;
  stream *deferred = CONTAINER_OF(pending, stream, pending);
  if (deferred->connect && deferred->connect->error)
    finish_connect(deferred);
  else
    flush(deferred);
}

static void stop(rondo_handle *handle) {
  stream *closing = (stream *)handle;
  rondo_batch_flush();
  if (io_hooks) io_hooks->before_end(handle->loop, closing->watcher.fd, true);
  watcher_detach(handle->loop, &closing->watcher);
  task_cancel(&closing->pending);
  if (handle->type->kind == RONDO_KIND_TERMINAL) terminal_closing(handle);
  if (handle->type->kind == RONDO_KIND_PIPE) pipe_closing(handle);
  if (closing->listening) rondo_cancel(handle->loop, closing->listener.rest);
  if (closing->watcher.fd >= 0 && !(closing->flags & RONDO_STREAM_BORROWED))
    close(closing->watcher.fd);
  closing->watcher.fd = -1;
  closing->reading = closing->listening = false;
  closing->flags &= (uint8_t) ~(RONDO_STREAM_READABLE | RONDO_STREAM_WRITABLE);
  stream_drop_received(closing);
}

static void finish(rondo_handle *handle) {
  stream *closing = (stream *)handle;
  if (closing->connect) end_step(closing, &closing->connect, RONDO_KIND_CONNECT, -ECANCELED);
  stream_cancel_writes(closing);
  stream_report_writes(closing);
  if (closing->shutdown) end_step(closing, &closing->shutdown, RONDO_KIND_SHUTDOWN, -ECANCELED);
}

static int stream_fd(const rondo_handle *handle) { return ((const stream *)handle)->watcher.fd; }

int rondo_stream_create(rondo_loop *loop, rondo_handle **out, rondo_kind kind) {
  static const handle_type types[] = {
      {RONDO_KIND_TCP, sizeof(stream), stop, finish, stream_fd},
      {RONDO_KIND_PIPE, sizeof(stream) + sizeof(stream_step), stop, finish, stream_fd},
      {RONDO_KIND_TERMINAL, sizeof(stream), stop, finish, stream_fd},
  };
  int error =
      out && kind >= RONDO_KIND_TCP && kind <= RONDO_KIND_TERMINAL ? loop_check(loop) : -EINVAL;
  if (!error) error = service_start(loop, &stream_service_type);
  if (error) return error;
  stream *stream = handle_create(loop, &types[kind - RONDO_KIND_TCP]);
  if (!stream) return -ENOMEM;
  watcher_init(&stream->watcher, -1, on_ready);
  stream->watcher.kind = (uint8_t)kind;
  task_init(&stream->pending, on_pending);
  stream->queued = &stream->own_queued;
  stream->not_socket = kind == RONDO_KIND_TERMINAL;
  *out = &stream->handle;
  return 0;
}

int rondo_stream_open(rondo_handle *handle, int fd, unsigned flags) {
  int error = flags & ~(unsigned)KNOWN_FLAGS ? -EINVAL : stream_check(handle);
  if (error) return error;
  stream *opened = (stream *)handle;
  if (fd < 0) return -EBADF;
  if (opened->watcher.fd >= 0 && opened->watcher.fd != fd) return -EBUSY;
  opened->watcher.fd = fd;
  opened->flags |= (uint8_t)flags;
  return 0;
}

unsigned rondo_stream_get_flags(const rondo_handle *handle) {
  return is_stream(handle) ? ((const stream *)handle)->flags : 0;
}

static int begin_connect(rondo_handle *handle, rondo_status_fn done, void *context) {
  stream *connecting = (stream *)handle;
  if (connecting->connect) return -EALREADY;
  return begin_step(connecting, &connecting->connect, RONDO_KIND_CONNECT, done, context);
}

static void refuse_connect(stream *stream, int error) {
  stream->connect->error = error;
  task_defer(stream->handle.loop, &stream->pending);
}

int rondo_stream_connect(rondo_handle *handle, const struct sockaddr *address, socklen_t length,
                         rondo_status_fn done, void *context) {
  stream *connecting = (stream *)handle;
  int error = stream_check(handle);
  if (!error) error = connecting->listening ? -EINVAL : stream_attach(connecting);
  if (!error) error = begin_connect(handle, done, context);
  if (error) return error;
  rondo_batch_flush();
  int result = 0;
  while (address && (result = connect(connecting->watcher.fd, address, length)) < 0 &&
         errno == EINTR)
    continue;
  if (result < 0 && errno != EINPROGRESS) refuse_connect(connecting, -errno);
  error = stream_update(connecting);
  if (io_hooks) io_hooks->after_connect(handle->loop, connecting->watcher.fd);
  return error;
}

int rondo_stream_fail_connect(rondo_handle *handle, int reason, rondo_status_fn done,
                              void *context) {
  int error = reason < 0 ? stream_check(handle) : -EINVAL;
  if (!error) error = begin_connect(handle, done, context);
  if (!error) refuse_connect((stream *)handle, reason);
  return error;
}

int rondo_shutdown(rondo_handle *handle, rondo_status_fn done, void *context) {
  int error = stream_check(handle);
  if (error) return error;
  stream *ending = (stream *)handle;
  if (!(ending->flags & RONDO_STREAM_WRITABLE) || ending->shutdown) return -ENOTCONN;
  error = begin_step(ending, &ending->shutdown, RONDO_KIND_SHUTDOWN, done, context);
  if (error) return error;
  ending->flags &= (uint8_t)~RONDO_STREAM_WRITABLE;
  if (!ending->unwritten && !ending->connect) task_defer(handle->loop, &ending->pending);
  return 0;
}
