#include "loop/clock.h"

#include "loop/schedule_hooks.h"
#include "os/monotonic.h"

const loop_hook_table *loop_hooks;

rondo_time rondo_clock(void) { return loop_hooks ? loop_hooks->read_clock() : monotonic_now(); }

rondo_time rondo_now(rondo_loop *loop) {
  return loop && loop->now ? loop->now : rondo_update_now(loop);
}

__attribute__((noinline)) rondo_time rondo_update_now(rondo_loop *loop) {
  if (!loop || loop_runs_elsewhere(loop)) return rondo_clock();
  if (loop_hooks) loop_hooks->before_update_now(loop);
  return clock_update(loop);
}
