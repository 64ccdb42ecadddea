#include "twin.h"

static rondo_id interval, doomed, victim;
static int beats;

static void cancel(void *id) { assert_ok(rondo_cancel(loop, *(rondo_id *)id)); }

static void beat(void *context) {
  (void)context;
  printf("beat-%d\n", ++beats);
  if (beats < 3) return;
  cancel(&interval);
  rondo_set_immediate(loop, cancel, &doomed);
  doomed = rondo_set_immediate(loop, say, "cancelled-immediate");
}

void script(void) {
  interval = rondo_set_interval(loop, 2, beat, NULL);
  rondo_set_timeout(loop, 1, cancel, &victim);
  victim = rondo_set_timeout(loop, 1, say, "cancelled-timer");
}
