/* uv_signal_t. */
#include "handle.h"
#include "host.h"

static void on_signal(void *context, int signal) {
  uv_signal_t *handle = context;
  NAME_CALLBACK(handle, handle->signal_cb);
  handle->signal_cb(handle, signal);
  if (!rondo_is_active(inner(handle))) handle->signum = 0;
}

int uv_signal_init(uv_loop_t *loop, uv_signal_t *handle) {
  if (!host_is_attached(__builtin_return_address(0), true))
    return HOSTS_OWN(uv_signal_init)(loop, handle);
  rondo_handle *counterpart;
  int error = rondo_signal_create(inner_loop(loop), &counterpart, on_signal, handle);
  if (error) return error;
  layer_handle_init(loop, handle, UV_SIGNAL, counterpart);
  handle->signum = 0;
  return 0;
}

static int start(uv_signal_t *handle, uv_signal_cb callback, int signal, unsigned flags) {
  if (!signal) return UV_EINVAL;
  /* A handle that goes on waiting for the same signal changes only its callback. */
  bool same = signal == handle->signum && rondo_is_active(inner(handle));
  int error = same ? 0 : rondo_signal_start(inner(handle), signal, flags);
  handle->signum = error ? 0 : signal;
  if (!error) handle->signal_cb = callback;
  return error;
}

int uv_signal_start(uv_signal_t *handle, uv_signal_cb signal_cb, int signum) {
  return start(handle, signal_cb, signum, 0);
}

int uv_signal_start_oneshot(uv_signal_t *handle, uv_signal_cb signal_cb, int signum) {
  return start(handle, signal_cb, signum, RONDO_SIGNAL_ONCE);
}

int uv_signal_stop(uv_signal_t *handle) {
  if (handle->signum) rondo_signal_stop(inner(handle));
  handle->signum = 0;
  return 0;
}
