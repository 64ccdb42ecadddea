#include "descriptor.h"
#include "handle.h"

static const struct {
  int uv;
  unsigned rondo;
} events_map[] = {{UV_READABLE, RONDO_READABLE},
                  {UV_WRITABLE, RONDO_WRITABLE},
                  {UV_DISCONNECT, RONDO_PEER_SHUT},
                  {UV_PRIORITIZED, RONDO_PRIORITY}};

enum { EVENT_KINDS = sizeof events_map / sizeof events_map[0] };

static void on_ready(void *context, unsigned events) {
  uv_poll_t *handle = context;
  /* A sysfs file reports a change as an error together with priority data. */
  if ((events & (RONDO_ERROR | RONDO_PRIORITY)) == RONDO_ERROR) {
    uv_poll_stop(handle);
    handle->poll_cb(handle, UV_EBADF, 0);
    return;
  }
  int ready = 0;
  for (size_t i = 0; i < EVENT_KINDS; i++)
    ready |= events & events_map[i].rondo ? events_map[i].uv : 0;
  NAME_CALLBACK(handle, handle->poll_cb);
  handle->poll_cb(handle, 0, ready);
}

int uv_poll_init(uv_loop_t *loop, uv_poll_t *handle, int fd) {
  rondo_handle *watch;
  int error = rondo_watch_create(inner_loop(loop), &watch, fd, on_ready, handle);
  if (error) return error;
  error = layer_set_nonblocking(fd, true);
  if (error) {
    rondo_close(watch, NULL, NULL);
    return error;
  }
  layer_handle_init(loop, handle, UV_POLL, watch);
  handle->io_watcher.fd = fd;
  handle->poll_cb = NULL;
  return 0;
}

int uv_poll_init_socket(uv_loop_t *loop, uv_poll_t *handle, uv_os_sock_t socket) {
  return uv_poll_init(loop, handle, socket);
}

/* Stopping first matters: the caller may have closed the descriptor and opened it again. */
int uv_poll_start(uv_poll_t *handle, int events, uv_poll_cb callback) {
  unsigned wanted = 0;
  for (size_t i = 0; i < EVENT_KINDS; i++)
    wanted |= events & events_map[i].uv ? events_map[i].rondo : 0;
  int error = uv_poll_stop(handle);
  if (!error) error = rondo_watch_set(inner(handle), wanted);
  if (!error && wanted) handle->poll_cb = callback;
  return error;
}

int uv_poll_stop(uv_poll_t *handle) {
  return rondo_is_active(inner(handle)) ? rondo_watch_set(inner(handle), 0) : 0;
}
