#include "twin.h"

static void on_unhandled(void *context, rondo_promise *promise, void *reason) {
  (void)context, (void)promise;
  printf("unhandled-%s\n", (char *)reason);
}

static void on_caught(void *context, void *reason, rondo_promise *result) {
  (void)context, (void)result;
  printf("caught-%s\n", (char *)reason);
}

static void save(void *promise) { rondo_promise_catch(promise, NULL, on_caught, NULL, NULL); }

static void save_in_a_tick(void *promise) { rondo_next_tick(loop, save, promise); }

void script(void) {
  rondo_set_rejection_hook(loop, on_unhandled, NULL);
  rondo_set_immediate(loop, say, "immediate");
  rejected("lost");
  rondo_queue_microtask(loop, save_in_a_tick, rejected("saved"));
}
