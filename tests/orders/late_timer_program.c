#include "twin.h"

static rondo_time start;

static bool time_is_up(void) { return rondo_clock() - start >= 30 * RONDO_MILLISECOND; }

static void on_timer(void *context) {
  (void)context;
  say(time_is_up() ? "late" : "early");
}

void script(void) {
  start = rondo_clock();
  rondo_set_timeout(loop, 5, on_timer, NULL);
  while (!time_is_up()) continue;
  say("busy-done");
}
