/* What the parts of the promise module share.
 *
 * A reaction is no object of its own: the promise that it is to decide waits for the source. When
 * the source settles, each waiter gets a copy of the outcome and its `step` is queued. So
 * references run only from a source to its waiters, and a chain is freed from its head as it runs.
 */
#ifndef LOOP_PROMISE_H
#define LOOP_PROMISE_H

#include <rondo/promise.h>

#include "loop/loop.h"

/* A loop's promises. */
typedef struct promise_store {
  rondo_loop *loop;
  slab promises;
  slab short_lists;      /* the combinators' */
  rondo_promise *doomed; /* unreferenced, and yet to be freed */
  bool freeing, stopping;
  rondo_promise *unhandled; /* newest first */
  rondo_rejection_fn rejection_hook;
  void *rejection_context;
} promise_store;

typedef struct outcome {
  void *value;
  rondo_promise *keeper; /* a reference to the promise that will destroy the value, or NULL */
  bool rejected;
} outcome;

/* What a decision from the user does. */
typedef enum decision { DECISION_REFUSED, DECISION_APPLIED, DECISION_RECORDED } decision;

struct rondo_promise {
  rondo_promise *next; /* among a source's waiters, the unhandled or the doomed */
  promise_store *store;
  rondo_promise *waiters; /* newest first; a reference to each */
  outcome outcome;        /* until it has settled, that of its source */
  rondo_fn destroy_value;

  rondo_fn step; /* a microtask, which gets the promise and one reference to it */
  rondo_reaction_fn fulfilled, rejected;
  void *context;
  rondo_fn destroy_context;
  rondo_promise *other; /* a reference that `step` needs */

  /* The counts lie apart: side by side, the compiler loads both at once, and that stalls. */
  uint32_t references; /* 0 in a free slot */
  origin from;         /* of a reaction or a report that has yet to run, else 0 */
  uint32_t held;       /* the references that are the user's */
  uint8_t decision;
  bool settled, handled;
};

/* Checks the loop, and gives its store. */
int promise_store_of(rondo_loop *loop, promise_store **store);

/* A pending promise with one reference, or NULL. Until it settles it has a place in the microtask
 * queue, which its steps use one after the other. */
rondo_promise *promise_new(promise_store *store, rondo_fn step);

void promise_free(rondo_promise *promise);

/* Both take NULL. */
static inline rondo_promise *promise_ref(rondo_promise *promise) {
  if (promise) promise->references++;
  return promise;
}

static inline void promise_unref(rondo_promise *promise) {
  if (promise && --promise->references == 0) promise_free(promise);
}

/* Gives the user a reference, unless `result` is NULL. */
static inline void promise_hand_out(rondo_promise *promise, rondo_promise **result) {
  if (!result) return;
  promise->held++;
  *result = promise_ref(promise);
}

static inline int promise_check(const rondo_promise *promise) {
  if (!promise) return -EINVAL;
  if (!promise->references || promise->store->stopping) return -EBADF;
  return loop_check(promise->store->loop);
}

static inline void promise_drop_context(rondo_promise *promise) {
  rondo_fn destroy = promise->destroy_context;
  promise->destroy_context = NULL;
  if (destroy) destroy(promise->context);
}

/* Moves the outcome out of the promise. */
static inline outcome promise_take_outcome(rondo_promise *promise) {
  outcome taken = promise->outcome;
  promise->outcome = (outcome){0};
  return taken;
}

/* Makes promise->outcome final, and queues the waiters. */
void promise_settle(rondo_promise *promise);

/* Has the waiter's step run once `source` has settled. Takes over one reference to the waiter. */
void promise_wait(rondo_promise *waiter, rondo_promise *source);

/* For a promise that was just rejected and has no reaction yet. */
void promise_note_unhandled(rondo_promise *promise);

#endif
