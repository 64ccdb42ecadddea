#include "loop/clock.h"

#include "base/monotonic.h"
#include "schedule/hooks.h"

rondo_time rondo_clock(void) { return in_world() ? schedule_read_clock() : monotonic_now(); }

clock_guess clock_guess_at(uint64_t cycles) {
  /* A virtual clock owes nothing to the counter, so its window is over at once. */
  if (in_world()) return (clock_guess){0, schedule_read_clock()};
  return (clock_guess){cycles, monotonic_now() + GUESS_WINDOW_NS};
}

rondo_time rondo_now(rondo_loop *loop) {
  return loop && loop->now ? loop->now : rondo_update_now(loop);
}

__attribute__((noinline)) rondo_time rondo_update_now(rondo_loop *loop) {
  if (!loop || loop_runs_elsewhere(loop)) return rondo_clock();
  if (scheduled(loop)) schedule_before_update(loop);
  return clock_update(loop);
}
