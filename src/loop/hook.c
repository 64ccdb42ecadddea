#include "loop/hook.h"

#include "loop/dispatch.h"
#include "loop/handle.h"

typedef struct hook {
  rondo_handle handle;
  list link;
  list *phase;
  rondo_fn fn;
  void *context;
} hook;

static void stop(rondo_handle *handle) {
  list_remove(&((hook *)handle)->link);
  handle_set_active(handle, false);
}

static const handle_type hook_type = {.kind = RONDO_KIND_HOOK, .size = sizeof(hook), .stop = stop};

static inline void run(rondo_loop *loop, list *link) {
  hook *next = CONTAINER_OF(link, hook, link);
  DISPATCH(loop, RONDO_KIND_HOOK, next->handle.from, next->fn, next->context);
}

static __attribute__((noinline)) void run_several(rondo_loop *loop, list *hooks) {
  list batch;
  list_move(&batch, hooks);
  for (list *node; (node = list_shift(&batch));) {
    list_append(hooks, node);
    run(loop, node);
  }
}

void hooks_run(rondo_loop *loop, list *hooks) {
  if (hooks->next != hooks->prev)
    run_several(loop, hooks);
  else if (!list_empty(hooks))
    run(loop, hooks->next);
}

int rondo_hook_create(rondo_loop *loop, rondo_handle **out, rondo_phase phase, rondo_fn fn,
                      void *context) {
  int error = out && fn ? loop_check(loop) : -EINVAL;
  if (error) return error;
  list *hooks = phase == RONDO_PHASE_IDLE      ? &loop->idle
                : phase == RONDO_PHASE_PREPARE ? &loop->prepare
                : phase == RONDO_PHASE_CHECK   ? &loop->check
                                               : NULL;
  if (!hooks) return -EINVAL;
  hook *hook = handle_create(loop, &hook_type);
  if (!hook) return -ENOMEM;
  list_init(&hook->link);
  hook->phase = hooks;
  hook->fn = fn;
  hook->context = context;
  *out = &hook->handle;
  return 0;
}

int rondo_hook_start(rondo_handle *handle) {
  int error = handle_check(handle, &hook_type);
  if (error || handle->active) return error;
  list_prepend(((hook *)handle)->phase, &((hook *)handle)->link);
  origin_replace(handle->loop, &handle->from, RONDO_KIND_HOOK);
  handle_set_active(handle, true);
  return 0;
}

int rondo_hook_stop(rondo_handle *handle) {
  int error = handle_check(handle, &hook_type);
  if (error) return error;
  origin_cancel(handle->loop, handle->from);
  stop(handle);
  return 0;
}
