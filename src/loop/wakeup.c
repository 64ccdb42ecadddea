/* Wake-ups: any thread sets a handle's `sent` and posts to the inbox, and the loop's thread clears
 * it before the callback. So sends that come close together give one callback, and none is lost.
 * Both sides exchange `sent`, so the callback also sees the writes of a sender that found it set.
 * The list of handles is the loop's thread's alone. */
#include "loop/wakeup.h"

#include "loop/dispatch.h"
#include "loop/handle.h"
#include "loop/schedule_hooks.h"

typedef struct wakeup {
  rondo_handle handle;
  list link;
  rondo_fn fn;
  void *context;
  atomic_bool sent; /* stays true once the handle is closed, so that a late send does nothing */
  atomic_bool held; /* by the scheduler */
} wakeup;

static void stop(rondo_handle *handle) {
  atomic_store(&((wakeup *)handle)->sent, true);
  list_remove(&((wakeup *)handle)->link);
}

static const handle_type wakeup_type = {
    .kind = RONDO_KIND_WAKEUP, .size = sizeof(wakeup), .stop = stop};

int rondo_wakeup_create(rondo_loop *loop, rondo_handle **out, rondo_fn fn, void *context) {
  int error = out && fn ? loop_check(loop) : -EINVAL;
  if (error) return error;
  wakeup *wakeup = handle_create(loop, &wakeup_type);
  if (!wakeup) return -ENOMEM;
  wakeup->fn = fn;
  wakeup->context = context;
  list_append(&loop->wakeups, &wakeup->link);
  handle_set_active(&wakeup->handle, true);
  *out = &wakeup->handle;
  return 0;
}

int rondo_wakeup_send(rondo_handle *handle) {
  if (!handle || handle->type != &wakeup_type) return -EINVAL;
  inbox *inbox = &handle->loop->inbox;
  atomic_fetch_add(&inbox->visitors, 1);
  if (loop_hooks && loop_hooks->holds_wakeup(handle->loop)) ((wakeup *)handle)->held = true;
  if (!atomic_exchange(&((wakeup *)handle)->sent, true)) poll_post(handle->loop, INBOX_WAKEUPS);
  atomic_fetch_sub_explicit(&inbox->visitors, 1, memory_order_release);
  return 0;
}

size_t wakeups_run(rondo_loop *loop) {
  size_t count = 0;
  list batch;
  list_move(&batch, &loop->wakeups);
  for (list *node; (node = list_shift(&batch));) {
    list_append(&loop->wakeups, node);
    wakeup *next = CONTAINER_OF(node, wakeup, link);
    if (!atomic_load_explicit(&next->sent, memory_order_relaxed) || next->held) continue;
    count++;
    atomic_exchange(&next->sent, false);
    DISPATCH(loop, RONDO_KIND_WAKEUP, next->handle.from, next->fn, next->context);
  }
  return count;
}

bool wakeups_are_held(rondo_loop *loop) {
  LIST_EACH (node, &loop->wakeups)
    if (CONTAINER_OF(node, wakeup, link)->held) return true;
  return false;
}

void wakeups_release(rondo_loop *loop) {
  LIST_EACH (node, &loop->wakeups) CONTAINER_OF(node, wakeup, link)->held = false;
}

void wakeups_revive(rondo_loop *loop) {
  LIST_EACH (node, &loop->wakeups) atomic_store(&CONTAINER_OF(node, wakeup, link)->sent, false);
}
