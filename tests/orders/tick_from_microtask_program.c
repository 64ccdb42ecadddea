#include "twin.h"

static void first_reaction(void *text, void *value, rondo_promise *result) {
  say_reaction(text, value, result);
  rondo_next_tick(loop, say, "tick-from-reaction");
  rondo_queue_microtask(loop, say, "reaction-3");
}

static void first_tick(void *text) {
  say(text);
  rondo_next_tick(loop, say, "tick-2");
}

void script(void) {
  rondo_promise_then(resolved(), NULL, first_reaction, NULL, "reaction-1", NULL);
  then_say(resolved(), "reaction-2");
  rondo_next_tick(loop, first_tick, "tick-1");
}
