#include "twin.h"

static int left = 200000;

static void on_timer(void *context) {
  (void)context;
  printf("timer-with-%d-left\n", left);
}

static void spin(void *context) {
  if (--left > 0)
    rondo_next_tick(loop, spin, context);
  else
    say("ticks-done");
}

void script(void) {
  rondo_set_timeout(loop, 0, on_timer, NULL);
  spin(NULL);
}
