#include <rondo/private/layer.h>

#include "handle.h"

static void on_wakeup(void *context) {
  uv_async_t *handle = context;
  NAME_CALLBACK(handle, handle->async_cb);
  if (handle->async_cb) handle->async_cb(handle);
}

int uv_async_init(uv_loop_t *loop, uv_async_t *handle, uv_async_cb callback) {
  rondo_handle *wakeup;
  int error = rondo_wakeup_create(inner_loop(loop), &wakeup, on_wakeup, handle);
  if (error) return error;
  layer_handle_init(loop, handle, UV_ASYNC, wakeup);
  handle->async_cb = callback;
  return 0;
}

/* libuv lets a send race with the close, and ignores one that comes after it. */
int uv_async_send(uv_async_t *handle) {
  rondo_batch_flush_in_handler();
  /* Pairs with the store of NULL that closes the handle. */
  rondo_wakeup_send(__atomic_load_n(&handle->u.reserved[1], __ATOMIC_ACQUIRE));
  return 0;
}
