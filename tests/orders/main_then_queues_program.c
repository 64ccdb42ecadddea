#include "twin.h"

void script(void) {
  rondo_set_timeout(loop, 0, say, "timer");
  rondo_promise *promise;
  assert_ok(rondo_promise_create(loop, &promise));
  say("executor");
  rondo_promise_resolve(promise, NULL, NULL);
  then_say(promise, "reaction");
  rondo_queue_microtask(loop, say, "microtask");
  rondo_next_tick(loop, say, "tick");
  say("main");
}
