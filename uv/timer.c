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

/* Kept here too, so that a restart touches only the end of the struct. */
static rondo_loop **loop_field(uv_timer_t *timer) { return (rondo_loop **)&timer->start_id; }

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
  *loop_field(timer) = inner_loop(loop);
  return 0;
}

static int start(uv_timer_t *timer, uint64_t timeout) {
  rondo_loop *loop = *loop_field(timer);
  if (__builtin_add_overflow(rondo_now(loop) / RONDO_MILLISECOND, timeout, &timer->timeout))
    timer->timeout = UINT64_MAX;
  /* A timer that is due in centuries still makes poll's timeout finite. */
  uint64_t latest = RONDO_NEVER / RONDO_MILLISECOND - 1;
  rondo_time deadline = (timer->timeout < latest ? timer->timeout : latest) * RONDO_MILLISECOND;
  return rondo_timer_start(loop, inner_timer(timer), deadline);
}

/* These two are flattened, as rondo_restart is. */
__attribute__((flatten)) int uv_timer_start(uv_timer_t *timer, uv_timer_cb callback,
                                            uint64_t timeout, uint64_t repeat) {
  int error = callback ? start(timer, timeout) : UV_EINVAL;
  if (error) return error == UV_EBADF ? UV_EINVAL : error;
  fields_of(timer)->callback = callback;
  timer->repeat = repeat;
  return 0;
}

__attribute__((flatten)) int uv_timer_again(uv_timer_t *timer) {
  if (timer->repeat && fields_of(timer)->callback) start(timer, timer->repeat);
  return fields_of(timer)->callback ? 0 : UV_EINVAL;
}

int uv_timer_stop(uv_timer_t *timer) {
  if (!rondo_timer_active(inner_timer(timer))) return 0;
  return rondo_timer_stop(*loop_field(timer), inner_timer(timer));
}

void uv_timer_set_repeat(uv_timer_t *timer, uint64_t repeat) { timer->repeat = repeat; }

uint64_t uv_timer_get_repeat(const uv_timer_t *timer) { return timer->repeat; }

uint64_t uv_timer_get_due_in(const uv_timer_t *timer) {
  uint64_t now = uv_now(timer->loop);
  return timer->timeout > now ? timer->timeout - now : 0;
}
