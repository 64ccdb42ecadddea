#include <rondo/watch.h>

#include "loop/dispatch.h"
#include "loop/handle.h"
#include "loop/watcher.h"

enum { KNOWN_EVENTS = RONDO_READABLE | RONDO_PRIORITY | RONDO_WRITABLE | RONDO_PEER_SHUT };

typedef struct watch {
  rondo_handle handle;
  watcher watcher;
  rondo_watch_fn fn;
  void *context;
} watch;

static void stop(rondo_handle *handle) {
  watcher_detach(handle->loop, &((watch *)handle)->watcher);
  handle_set_active(handle, false);
}

static int watched_fd(const rondo_handle *handle) { return ((const watch *)handle)->watcher.fd; }

static const handle_type watch_type = {
    .kind = RONDO_KIND_WATCH, .size = sizeof(watch), .stop = stop, .fd = watched_fd};

static void on_ready(rondo_loop *loop, watcher *watcher, unsigned events) {
  watch *ready = CONTAINER_OF(watcher, watch, watcher);
  DISPATCH(loop, RONDO_KIND_WATCH, ready->handle.from, ready->fn, ready->context, events);
}

int rondo_watch_create(rondo_loop *loop, rondo_handle **out, int fd, rondo_watch_fn fn,
                       void *context) {
  int error = out && fn ? loop_check(loop) : -EINVAL;
  if (error) return error;
  error = rondo_is_watched(loop, fd) ? -EEXIST : backend_can_watch(&loop->poller.backend, fd);
  if (error) return error;
  watch *watch = handle_create(loop, &watch_type);
  if (!watch) return -ENOMEM;
  watcher_init(&watch->watcher, fd, on_ready);
  watch->watcher.kind = RONDO_KIND_WATCH;
  watch->fn = fn;
  watch->context = context;
  *out = &watch->handle;
  return 0;
}

int rondo_watch_set(rondo_handle *handle, unsigned events) {
  int error = events & ~(unsigned)KNOWN_EVENTS ? -EINVAL : handle_check(handle, &watch_type);
  if (error) return error;
  if (!events) {
    origin_cancel(handle->loop, handle->from);
    stop(handle);
    return 0;
  }
  error = watcher_set(handle->loop, &((watch *)handle)->watcher, events);
  if (error) return error;
  origin_replace(handle->loop, &handle->from, RONDO_KIND_WATCH);
  handle_set_active(handle, true);
  return 0;
}
