/* The loop's reading of the clock. A turn in which nobody needs the time does not read it. */
#ifndef LOOP_CLOCK_H
#define LOOP_CLOCK_H

#include "loop/loop.h"

static inline rondo_time clock_update(rondo_loop *loop) { return loop->now = rondo_clock(); }

/* Has the next rondo_now read the clock. */
static inline void clock_expire(rondo_loop *loop) { loop->now = 0; }

#endif
