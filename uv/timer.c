#include "timer.h"

#include <assert.h>

/* The private part of a uv_timer_t, as the layer uses it. Clients read `timeout`, so that and
 * `repeat` stay where libuv has them. */
typedef struct timer_fields {
  char storage[64];
  uv_timer_cb callback;
} timer_fields;

_Static_assert(offsetof(uv_timer_t, u.reserved[1]) + sizeof(timer_fields) <=
                   offsetof(uv_timer_t, timeout),
               "the timer's fields end before those that clients read");

static timer_fields *fields_of(uv_timer_t *timer) { return (timer_fields *)inner_timer(timer); }

static void on_timer(void *context) {
  uv_timer_t *timer = context;
  if (timer->repeat) uv_timer_again(timer);
  NAME_CALLBACK(timer, fields_of(timer)->callback);
  fields_of(timer)->callback(timer);
}

int uv_timer_init(uv_loop_t *loop, uv_timer_t *timer) {
  assert(rondo_timer_size() <= sizeof fields_of(timer)->storage);
  layer_handle_init(loop, timer, UV_TIMER, NULL);
  rondo_timer_init(inner_timer(timer), on_timer, timer);
  fields_of(timer)->callback = NULL;
  timer->timeout = timer->repeat = 0;
  return 0;
}

/* Flattened, as rondo_restart is. */
__attribute__((flatten)) int uv_timer_start(uv_timer_t *timer, uv_timer_cb callback, uint64_t timeout, uint64_t repeat) {
  if (FLAGS(timer) & LAYER_CLOSING || !callback) return UV_EINVAL;
  fields_of(timer)->callback = callback;
  timer->repeat = repeat;
  if (__builtin_add_overflow(uv_now(timer->loop), timeout, &timer->timeout))
    timer->timeout = UINT64_MAX;
  /* A timer that is due in centuries still makes poll's timeout finite. */
  uint64_t latest = RONDO_NEVER / RONDO_MILLISECOND - 1;
  rondo_time deadline = (timer->timeout < latest ? timer->timeout : latest) * RONDO_MILLISECOND;
  return rondo_timer_start(inner_loop(timer->loop), inner_timer(timer), deadline);
}

int uv_timer_stop(uv_timer_t *timer) {
  if (!rondo_timer_active(inner_timer(timer))) return 0;
  return rondo_timer_stop(inner_loop(timer->loop), inner_timer(timer));
}

__attribute__((flatten)) int uv_timer_again(uv_timer_t *timer) {
  uv_timer_cb callback = fields_of(timer)->callback;
  if (!callback) return UV_EINVAL;
  if (timer->repeat) uv_timer_start(timer, callback, timer->repeat, timer->repeat);
  return 0;
}

void uv_timer_set_repeat(uv_timer_t *timer, uint64_t repeat) { timer->repeat = repeat; }

uint64_t uv_timer_get_repeat(const uv_timer_t *timer) { return timer->repeat; }

uint64_t uv_timer_get_due_in(const uv_timer_t *timer) {
  uint64_t now = uv_now(timer->loop);
  return timer->timeout > now ? timer->timeout - now : 0;
}
