/* Idle, prepare and check handles, which differ only in their names. */
#include "handle.h"

static int hook_init(uv_loop_t *loop, void *handle, uv_handle_type type, rondo_phase phase,
                     rondo_fn fn) {
  rondo_handle *hook;
  int error = rondo_hook_create(inner_loop(loop), &hook, phase, fn, handle);
  if (!error) layer_handle_init(loop, handle, type, hook);
  return error;
}

static int hook_stop(void *handle) {
  return rondo_is_active(inner(handle)) ? rondo_hook_stop(inner(handle)) : 0;
}

#define DEFINE_HOOK(name, NAME)                                               \
  static void on_##name(void *handle) {                                       \
    uv_##name##_t *hook = handle;                                             \
    NAME_CALLBACK(hook, hook->name##_cb);                                     \
    hook->name##_cb(hook);                                                    \
  }                                                                           \
                                                                              \
  int uv_##name##_init(uv_loop_t *loop, uv_##name##_t *handle) {              \
    return hook_init(loop, handle, UV_##NAME, RONDO_PHASE_##NAME, on_##name); \
  }                                                                           \
                                                                              \
  int uv_##name##_start(uv_##name##_t *handle, uv_##name##_cb callback) {     \
    if (rondo_is_active(inner(handle))) return 0;                             \
    handle->name##_cb = callback;                                             \
    return callback ? rondo_hook_start(inner(handle)) : UV_EINVAL;            \
  }                                                                           \
                                                                              \
  int uv_##name##_stop(uv_##name##_t *handle) { return hook_stop(handle); }

DEFINE_HOOK(idle, IDLE)
DEFINE_HOOK(prepare, PREPARE)
DEFINE_HOOK(check, CHECK)
