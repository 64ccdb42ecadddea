/* Stands in for a libuv that was built with LTO, since Debian's archive holds only machine code.
 * The compiler sees the callee, as it would then, and inlines it. */
#include <uv.h>

uint64_t uv_now(const uv_loop_t *loop) { return loop->time; }

int uv_fs_poll_start(uv_fs_poll_t *handle, uv_fs_poll_cb callback, const char *path,
                     unsigned interval) {
  return callback && path && uv_now(handle->loop) > interval;
}
