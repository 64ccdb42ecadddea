/* Accepting connections. */
#include "io/listener.h"

#include <fcntl.h>
#include <rondo/timer.h>
#include <unistd.h>

#include "io/stream.h"
#include "loop/dispatch.h"

enum {
  /* To find the queue empty costs nearly as much as to accept. So a listener takes one client a
   * turn, as libuv's does, until it has been ready for this many turns in a row. */
  BUSY_TURNS = 8,
  ACCEPTS_PER_TURN = 32,
  REFUSALS_PER_TURN = 1024,
  REST_MILLISECONDS = 50,
};

static void take_spare(stream_service *service) {
  if (service->spare_fd < 0) service->spare_fd = open("/", O_PATH | O_CLOEXEC);
}

static int accept_once(const stream *listener) {
  int fd;
  while ((fd = accept4(listener->watcher.fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC)) < 0)
    if (errno != EINTR) return -errno;
  return fd;
}

/* Closes the clients that wait, using the spare descriptor. Gives whether that worked. */
static bool turn_away(const stream *listener) {
  stream_service *service = stream_service_of(listener);
  if (service->spare_fd >= 0) close(service->spare_fd);
  service->spare_fd = -1;
  int fd = 0;
  for (int i = 0; i < REFUSALS_PER_TURN && (fd = accept_once(listener)) >= 0; i++) close(fd);
  take_spare(service);
  return fd >= 0 || fd == -EAGAIN;
}

static void end_rest(void *context) {
  stream *listener = context;
  listener->listener.rest = 0;
  take_spare(stream_service_of(listener));
  stream_update(listener);
}

/* The listener stays ready, so without a rest the loop would spin. */
static void rest(stream *listener) {
  rondo_id timer = rondo_set_timeout(listener->handle.loop, REST_MILLISECONDS, end_rest, listener);
  if (timer < 0) return;
  rondo_set_ref(listener->handle.loop, timer, false);
  listener->listener.rest = timer;
  stream_update(listener);
}

static void deliver(stream *listener, int fd) {
  rondo_loop *loop = listener->handle.loop;
  stream_listener calls = listener->listener;
  if (fd >= 0) take_spare(stream_service_of(listener)); /* A shortage may have cost it. */
  if (!calls.connection_flags) {
    DISPATCH(loop, RONDO_KIND_ACCEPT, listener->handle.from, calls.with_fd, calls.context, fd);
    return;
  }
  rondo_handle *connection = NULL;
  int status = fd < 0 ? fd : rondo_stream_create(loop, &connection, listener->handle.type->kind);
  if (connection)
    rondo_stream_open(connection, fd, calls.connection_flags);
  else if (fd >= 0)
    close(fd);
  DISPATCH(loop, RONDO_KIND_ACCEPT, listener->handle.from, calls.with_handle, calls.context,
           connection, status);
}

static void handle_failure(stream *listener, int error) {
  bool client_gave_up = error == -ECONNABORTED || error == -EPROTO;
  if (error == -EAGAIN || client_gave_up) return;
  if ((error != -EMFILE && error != -ENFILE) || !turn_away(listener)) rest(listener);
  deliver(listener, error);
}

void listener_accept(stream *listener) {
  stream_listener *state = &listener->listener;
  uint32_t turn = (uint32_t)listener->handle.loop->metrics.turns;
  if (turn != state->last_turn + 1) state->busy_turns = 0;
  state->last_turn = turn;
  int limit = state->busy_turns < BUSY_TURNS ? 1 : ACCEPTS_PER_TURN;
  state->busy_turns += limit == 1;
  /* Whoever shares the socket may have made it blocking, and only one client is known to wait. */
  if (limit > 1 && !(fcntl(listener->watcher.fd, F_GETFL) & O_NONBLOCK)) limit = 1;
  for (int accepted = 0; accepted < limit && listener->listening && !state->paused; accepted++) {
    int fd = accept_once(listener);
    if (fd < 0) {
      if (accepted <= 1) state->busy_turns = 0;
      handle_failure(listener, fd);
      return;
    }
    deliver(listener, fd);
  }
}

static int start(rondo_handle *handle, int backlog, stream_listener calls) {
  stream *listener = (stream *)handle;
  int error = calls.with_fd ? stream_check(handle) : -EINVAL;
  if (!error) error = stream_attach(listener);
  if (error) return error;
  if (listen(listener->watcher.fd, backlog) < 0) return -errno;
  take_spare(stream_service_of(listener));
  if (listener->listening) rondo_cancel(handle->loop, listener->listener.rest);
  listener->listener = calls;
  listener->listening = true;
  listener->reading = false;
  origin_replace(handle->loop, &handle->from, RONDO_KIND_ACCEPT);
  return stream_update(listener);
}

int rondo_stream_listen(rondo_handle *handle, int backlog, rondo_accept_fn fn, void *context) {
  return start(handle, backlog, (stream_listener){.with_fd = fn, .context = context});
}

int listener_start_connections(rondo_handle *handle, int backlog, unsigned stream_flags,
                               rondo_connection_fn fn, void *context) {
  uint8_t flags = (uint8_t)(stream_flags | RONDO_STREAM_READABLE | RONDO_STREAM_WRITABLE);
  return start(handle, backlog,
               (stream_listener){.with_handle = fn, .context = context, .connection_flags = flags});
}

int rondo_listener_pause(rondo_handle *handle, bool paused) {
  stream *listener = (stream *)handle;
  int error = stream_check(handle);
  if (error || !listener->listening) return error ? error : -EINVAL;
  listener->listener.paused = paused;
  return stream_update(listener);
}
