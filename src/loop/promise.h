/* The inside of a promise. All of it belongs to the loop's thread.
 *
 * `then` creates no separate reaction object. The promise that it returns holds the callbacks, and
 * is linked into the source promise's list of waiters. When the source settles, each waiter gets a
 * copy of the outcome, and the waiter's `step` function is queued as a microtask. The step runs the
 * user's reaction, if any, and then settles the waiter or has it wait for another promise.
 *
 *   created -> waiting for a source -> step queued -> step runs -> settled
 *                       ^--------------------------------'  (adopts another promise)
 *
 * A source holds references to its waiters, and not the other way round, so a chain is freed from
 * its head as it runs. A value is not copied along a chain: the promise that was given the value
 * and its destroy function is its `owner`, and each promise that shares the value holds a reference
 * to that owner. */
#ifndef LOOP_PROMISE_H
#define LOOP_PROMISE_H

#include <assert.h>
#include <rondo/promise.h>

#include "loop/loop.h"

/* A loop's promises. */
typedef struct promise_store {
  rondo_loop *loop;
  slab promises;
  slab short_lists;         /* the combinators' lists of outcomes */
  rondo_promise *to_free;   /* promises whose last reference is gone */
  bool freeing;             /* `to_free` is being emptied, further up the stack */
  bool stopping;            /* the loop is being destroyed */
  rondo_promise *unhandled; /* rejected without a reaction and not yet reported; newest first */
  rondo_rejection_fn rejection_hook;
  void *rejection_context;
} promise_store;

typedef struct outcome {
  void *value;
  rondo_promise *owner; /* a reference to the promise that will destroy the value, or NULL */
  bool rejected;
} outcome;

/* What happens when the user calls resolve, reject or adopt on a promise. */
typedef enum decision {
  DECISION_REFUSED,  /* -EALREADY: it is decided, or a reaction or a combinator will decide it */
  DECISION_APPLIED,  /* it takes effect at once: the promise is from rondo_promise_create */
  DECISION_RECORDED, /* it takes effect when the reaction that is now running returns */
} decision;

struct rondo_promise {
  rondo_promise *next; /* links a source's `waiters`, or the store's `unhandled` or `to_free` */
  promise_store *store;
  rondo_promise *waiters; /* newest first; a reference to each */
  outcome outcome;        /* while its step is queued, this is the source's outcome */
  rondo_fn destroy_value;

  rondo_fn step; /* a microtask, which gets the promise and one reference to it */
  rondo_reaction_fn fulfilled, rejected;
  void *context;
  rondo_fn destroy_context;
  rondo_promise *other; /* a reference for `step`: usually the promise to adopt */

  /* `from` separates the two counts on purpose. If they are adjacent, the compiler updates both
   * with one wide load, which stalls after a narrow store to either. */
  uint32_t references; /* 0 in a free slot */
  origin from;         /* of a reaction or a report that has yet to run, else 0 */
  uint32_t held;       /* how many of the references are the user's */
  uint8_t decision;
  uint8_t ends_on;       /* only in a combinator's promise: ON_VALUE, ON_REASON */
  bool settled, handled; /* `handled`: it has, or had, a waiter */
};

/* Checks the loop, and gets its store, which is created on first use. */
int promise_store_of(rondo_loop *loop, promise_store **store);

/* A pending promise with one reference, or NULL. It reserves a slot in the microtask queue until it
 * settles, so queueing its steps cannot fail. */
rondo_promise *promise_new(promise_store *store, rondo_fn step);

void promise_free(rondo_promise *promise);

/* Both take NULL. */
static inline rondo_promise *promise_ref(rondo_promise *promise) {
  if (promise) promise->references++;
  return promise;
}

static inline void promise_unref(rondo_promise *promise) {
  assert(!promise || promise->references > promise->held);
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
