#include "twin.h"

void script(void) {
  rondo_promise *adopter, *all, *finally;
  assert_ok(rondo_promise_create(loop, &adopter));
  rondo_promise_adopt(adopter, resolved());
  then_say(adopter, "adopted");

  char *steps[] = {"step-1", "step-2", "step-3", "step-4"};
  rondo_promise *chain = resolved();
  for (size_t at = 0; at < 4; at++) chain = then_say(chain, steps[at]);

  assert_ok(rondo_promise_all(loop, &all, (rondo_promise *[]){resolved(), resolved()}, 2));
  then_say(all, "all");

  assert_ok(rondo_promise_finally(resolved(), &finally, say_reaction, "finally", NULL));
  then_say(finally, "after-finally");
}
