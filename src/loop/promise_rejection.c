/* Reporting the rejections that nothing handles. */
#include <stdio.h>

#include "loop/dispatch.h"
#include "loop/promise.h"

/* A reason is the user's pointer, so its address is all that can be shown. */
static void warn(void *context, rondo_promise *promise, void *reason) {
  (void)context, (void)promise;
  (void)fprintf(stderr,
                "rondo: unhandled promise rejection (reason %p); add a rondo_promise_catch, or "
                "take such reports with rondo_set_rejection_hook\n",
                reason);
}

/* Empties the list, and returns the promises that still have no reaction, oldest first. */
static rondo_promise *take_unhandled(promise_store *store) {
  rondo_promise *oldest = NULL;
  while (store->unhandled) {
    rondo_promise *promise = store->unhandled;
    store->unhandled = promise->next;
    if (promise->handled) {
      origin_cancel(store->loop, promise->from);
      promise_unref(promise);
    } else {
      promise->next = oldest;
      oldest = promise;
    }
  }
  return oldest;
}

/* As in Node: the set of promises is fixed before the first report, and no tick or microtask runs
 * between two reports. A promise that the hook rejects is checked when the queues are next empty.
 */
static void report_unhandled(rondo_loop *loop) {
  promise_store *store = loop->services[SERVICE_PROMISES].state;
  rondo_promise *next = take_unhandled(store);
  while (next) {
    rondo_promise *promise = next;
    next = promise->next;
    rondo_rejection_fn hook = store->rejection_hook ? store->rejection_hook : warn;
    DISPATCH_QUEUED(loop, RONDO_KIND_REJECTION, promise->from, hook, store->rejection_context,
                    promise, promise->outcome.value);
    promise_unref(promise);
  }
}

void promise_note_unhandled(rondo_promise *promise) {
  assert(promise->settled && promise->outcome.rejected && !promise->handled);
  promise_store *store = promise->store;
  promise->from = origin_here(store->loop, RONDO_KIND_REJECTION);
  promise->next = store->unhandled;
  store->unhandled = promise_ref(promise);
  checkpoint_when_drained(store->loop, report_unhandled);
}

int rondo_set_rejection_hook(rondo_loop *loop, rondo_rejection_fn fn, void *context) {
  promise_store *store;
  int error = promise_store_of(loop, &store);
  if (error) return error;
  store->rejection_hook = fn;
  store->rejection_context = context;
  return 0;
}
