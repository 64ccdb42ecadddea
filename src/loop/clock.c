#include "loop/clock.h"

#include "os/monotonic.h"
#include "schedule/hooks.h"

rondo_time rondo_clock(void) { return in_world() ? schedule_read_clock() : monotonic_now(); }

rondo_time rondo_now(rondo_loop *loop) {
  return loop && loop->now ? loop->now : rondo_update_now(loop);
}

__attribute__((noinline)) rondo_time rondo_update_now(rondo_loop *loop) {
  if (!loop || loop_runs_elsewhere(loop)) return rondo_clock();
  if (scheduled(loop)) schedule_before_update(loop);
  return clock_update(loop);
}
