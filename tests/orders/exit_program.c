#include "twin.h"

static rondo_id before_exit;

static void on_before_exit(void *text) {
  rondo_cancel(loop, before_exit);
  say(text);
  rondo_set_immediate(loop, say, "revived");
}

void script(void) {
  rondo_set_ref(loop, rondo_set_timeout(loop, 60000, say, "unreferenced"), false);
  before_exit = rondo_on_before_exit(loop, on_before_exit, "before-exit");
  rondo_on_exit(loop, say, "exit");
  rondo_set_timeout(loop, 1, say, "timer");
}
