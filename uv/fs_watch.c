/* uv_fs_event_t and uv_fs_poll_t. */
#include <string.h>

#include "handle.h"

static int give_path(const char *path, char *buffer, size_t *size) {
  if (!buffer || !size || !*size) return UV_EINVAL;
  size_t room = *size;
  *size = path ? strlen(path) : 0;
  if (!path) return UV_EINVAL;
  if (*size >= room) {
    ++*size;
    return UV_ENOBUFS;
  }
  memcpy(buffer, path, *size + 1);
  return 0;
}

/* libuv calls any event on a directory a rename too, and says nothing of an overflow. */
static void on_event(void *context, const char *name, unsigned events) {
  uv_fs_event_t *handle = context;
  int theirs = (events & (RONDO_FILE_RENAMED | RONDO_FILE_IS_DIR) ? UV_RENAME : 0) |
               (events & RONDO_FILE_CHANGED ? UV_CHANGE : 0);
  NAME_CALLBACK(handle, handle->cb);
  if (theirs) handle->cb(handle, name, theirs, 0);
}

int uv_fs_event_init(uv_loop_t *loop, uv_fs_event_t *handle) {
  rondo_handle *watch = NULL;
  int status = rondo_file_watch_create(inner_loop(loop), &watch, on_event, handle);
  if (!status) layer_handle_init(loop, handle, UV_FS_EVENT, watch);
  return status;
}

/* No flag has an effect on Linux. */
int uv_fs_event_start(uv_fs_event_t *handle, uv_fs_event_cb callback, const char *path,
                      unsigned flags) {
  (void)flags;
  int status = rondo_file_watch_start(inner(handle), path);
  if (!status) handle->cb = callback;
  return status == UV_EALREADY ? UV_EINVAL : status;
}

int uv_fs_event_stop(uv_fs_event_t *handle) {
  return FLAGS(handle) & LAYER_CLOSING ? 0 : rondo_file_watch_stop(inner(handle));
}

int uv_fs_event_getpath(uv_fs_event_t *handle, char *buffer, size_t *size) {
  bool closing = FLAGS(handle) & LAYER_CLOSING;
  return give_path(closing ? NULL : rondo_file_watch_path(inner(handle)), buffer, size);
}

/* The handle's one private field holds the callback. */
static void on_change(void *context, int status, const rondo_stat *before, const rondo_stat *now) {
  uv_fs_poll_t *handle = context;
  NAME_CALLBACK(handle, handle->poll_ctx);
  ((uv_fs_poll_cb)handle->poll_ctx)(handle, status, (const uv_stat_t *)before,
                                    (const uv_stat_t *)now);
}

int uv_fs_poll_init(uv_loop_t *loop, uv_fs_poll_t *handle) {
  rondo_handle *poll = NULL;
  int status = rondo_file_poll_create(inner_loop(loop), &poll, on_change, handle);
  if (!status) layer_handle_init(loop, handle, UV_FS_POLL, poll);
  return status;
}

int uv_fs_poll_start(uv_fs_poll_t *handle, uv_fs_poll_cb callback, const char *path,
                     unsigned interval) {
  int status =
      rondo_file_poll_start(inner(handle), path, (interval ? interval : 1) * RONDO_MILLISECOND);
  if (!status) handle->poll_ctx = (void *)callback;
  return status == UV_EALREADY ? 0 : status;
}

int uv_fs_poll_stop(uv_fs_poll_t *handle) {
  return FLAGS(handle) & LAYER_CLOSING ? 0 : rondo_file_poll_stop(inner(handle));
}

int uv_fs_poll_getpath(uv_fs_poll_t *handle, char *buffer, size_t *size) {
  bool closing = FLAGS(handle) & LAYER_CLOSING;
  return give_path(closing ? NULL : rondo_file_poll_path(inner(handle)), buffer, size);
}
