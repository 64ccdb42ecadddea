#include "loop/clock.h"

#include "base/monotonic.h"

rondo_time rondo_clock(void) { return monotonic_now(); }

rondo_time rondo_now(rondo_loop *loop) {
  return loop && loop->now ? loop->now : rondo_update_now(loop);
}

__attribute__((noinline)) rondo_time rondo_update_now(rondo_loop *loop) {
  return loop && !loop_runs_elsewhere(loop) ? clock_update(loop) : rondo_clock();
}
