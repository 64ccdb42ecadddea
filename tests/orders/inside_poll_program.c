#include "twin.h"

static void on_stat(void *text, int status, const rondo_stat *stat) {
  (void)stat;
  assert_ok(status);
  rondo_set_timeout(loop, 0, say, "timer");
  rondo_set_immediate(loop, say, "immediate");
  then_say(resolved(), "reaction");
  rondo_next_tick(loop, say, "tick");
  say(text);
}

void script(void) { rondo_file_stat(loop, SOME_FILE, 0, on_stat, "poll"); }
