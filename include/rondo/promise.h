/* Promises, whose reactions run as microtasks in exactly the order that ECMAScript gives.
 *
 * Ownership:
 *
 * - A function that gives a promise gives one reference, which the caller releases. No function
 *   takes a reference away. A released promise still settles, and its reactions still run.
 * - A value, a reason or a context may come with a `destroy` function. rondo calls it exactly once:
 *   when nothing can reach the pointer any more, in rondo_loop_destroy at the latest, or at once if
 *   the call fails. It may release promises, and must not use the loop in any other way.
 * - A reaction borrows its value.
 *
 * A pending promise does not keep the loop alive. rondo_loop_destroy frees all promises, referenced
 * or not. Making a promise may give -ENOMEM; settling one never does. */
#ifndef RONDO_PROMISE_H
#define RONDO_PROMISE_H

#include <errno.h>
#include <rondo/types.h>

typedef struct rondo_promise rondo_promise;

/* Makes a pending promise. */
RONDO_API int rondo_promise_create(rondo_loop *loop, rondo_promise **promise);

/* Adds and drops a reference. A promise that was freed gives -EBADF until its memory is reused. */
RONDO_API int rondo_promise_retain(rondo_promise *promise);
RONDO_API int rondo_promise_release(rondo_promise *promise);

/* Decide a promise: with a value, with a reason, or with whatever becomes of `other`, as when
 * JavaScript resolves one promise with another. Only the first decision counts; a later one gives
 * -EALREADY, as does one for a promise that a reaction or a combinator is to decide. A promise that
 * adopts itself is rejected with RONDO_PROMISE_CYCLE, where JavaScript has a TypeError. */
RONDO_API int rondo_promise_resolve(rondo_promise *promise, void *value, rondo_fn destroy);
RONDO_API int rondo_promise_reject(rondo_promise *promise, void *reason, rondo_fn destroy);
RONDO_API int rondo_promise_adopt(rondo_promise *promise, rondo_promise *other);
#define RONDO_PROMISE_CYCLE ((void *)(intptr_t)-EDEADLK) /* NOLINT(performance-no-int-to-ptr) */

typedef enum rondo_promise_state {
  RONDO_PROMISE_PENDING,
  RONDO_PROMISE_FULFILLED,
  RONDO_PROMISE_REJECTED,
} rondo_promise_state;

/* Gives the rondo_promise_state. Unless `value` is NULL, it gets the value or the reason, which is
 * good while the caller holds the promise. Looking at a rejection does not handle it. */
RONDO_API int rondo_promise_peek(const rondo_promise *promise, void **value);

/* Runs as a microtask. Where JavaScript would return a value, throw or return a promise, a reaction
 * resolves, rejects or adopts with `result`, which it borrows. That takes effect when it returns.
 * If it does none of those, `result` is fulfilled with NULL.
 *
 * A result that is given without a `destroy` keeps `value` alive, so a reaction may pass on all or
 * a part of what it got. */
typedef void (*rondo_reaction_fn)(void *context, void *value, rondo_promise *result);

/* Adds reactions to a promise. If the one that is due is NULL, the outcome passes on to `*result`.
 * `result` may be NULL. `destroy` gets the context once the reactions have run or never will. */
RONDO_API int rondo_promise_then(rondo_promise *promise, rondo_promise **result,
                                 rondo_reaction_fn fulfilled, rondo_reaction_fn rejected,
                                 void *context, rondo_fn destroy);
RONDO_API int rondo_promise_catch(rondo_promise *promise, rondo_promise **result,
                                  rondo_reaction_fn rejected, void *context, rondo_fn destroy);

/* `settled` runs for either outcome, with NULL as its value. The outcome then passes on, unless the
 * reaction rejects, or adopts a promise that is rejected. */
RONDO_API int rondo_promise_finally(rondo_promise *promise, rondo_promise **result,
                                    rondo_reaction_fn settled, void *context, rondo_fn destroy);

/* What became of a combinator's inputs, in their order. It owns their values. */
typedef struct rondo_outcome {
  void *value;
  bool rejected;
} rondo_outcome;

typedef struct rondo_outcomes {
  size_t count;
  const rondo_outcome *items;
} rondo_outcomes;

/* The combinators. The array is the caller's again on return; its promises must be of `loop`.
 *
 *                 is fulfilled with               is rejected with
 *   all           rondo_outcomes, if all are      the first reason
 *   any           the first value                 rondo_outcomes, if all are
 *   race          the first outcome, if a value   the first outcome, if a reason
 *   all_settled   rondo_outcomes                  never */
RONDO_API int rondo_promise_all(rondo_loop *loop, rondo_promise **result,
                                rondo_promise *const *inputs, size_t count);
RONDO_API int rondo_promise_any(rondo_loop *loop, rondo_promise **result,
                                rondo_promise *const *inputs, size_t count);
RONDO_API int rondo_promise_race(rondo_loop *loop, rondo_promise **result,
                                 rondo_promise *const *inputs, size_t count);
RONDO_API int rondo_promise_all_settled(rondo_loop *loop, rondo_promise **result,
                                        rondo_promise *const *inputs, size_t count);

/* Has `fn` called for each rejected promise that still has no reaction when both queues are empty,
 * oldest first, before the loop's next callback. It borrows the promise and the reason. With NULL,
 * as at first, each gets a line on stderr and the loop goes on. */
typedef void (*rondo_rejection_fn)(void *context, rondo_promise *promise, void *reason);
RONDO_API int rondo_set_rejection_hook(rondo_loop *loop, rondo_rejection_fn fn, void *context);

#endif
