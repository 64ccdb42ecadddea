/* A timer has no rondo handle: its rondo timer lies in its private fields. */
#ifndef UV_LAYER_TIMER_H
#define UV_LAYER_TIMER_H

#include <rondo/private/layer.h>

#include "handle.h"

static inline rondo_timer *inner_timer(const void *timer) {
  return (rondo_timer *)&((uv_handle_t *)timer)->u.reserved[1];
}

#endif
