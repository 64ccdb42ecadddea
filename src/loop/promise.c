/* Settling promises and running their reactions; promise.h says how a promise works. There is one
 * step for each job that ECMAScript would queue, even where it has almost nothing to do, because a
 * program can observe the number of microtasks in the order of its callbacks. */
#include "loop/promise.h"

#include "loop/dispatch.h"

/* Takes over one reference to the promise. */
static void queue_step(rondo_promise *promise) {
  assert(promise->step && !promise->settled);
  microtask_queue_step(promise->store->loop, promise->step, promise);
}

static void notify(rondo_promise *waiter, rondo_promise *source) {
  assert(source->settled && !waiter->outcome.owner);
  waiter->outcome.value = source->outcome.value;
  waiter->outcome.rejected = source->outcome.rejected;
  waiter->outcome.owner = promise_ref(source->destroy_value ? source : source->outcome.owner);
  queue_step(waiter);
}

static rondo_promise *oldest_first(rondo_promise *newest) {
  rondo_promise *oldest = NULL;
  while (newest) {
    rondo_promise *promise = newest;
    newest = promise->next;
    promise->next = oldest;
    oldest = promise;
  }
  return oldest;
}

void promise_settle(rondo_promise *promise) {
  assert(!promise->settled && promise->decision == DECISION_REFUSED);
  promise->settled = true;
  microtask_unreserve(promise->store->loop);
  if (promise->outcome.rejected && !promise->handled) promise_note_unhandled(promise);
  rondo_promise *waiter = oldest_first(promise->waiters);
  promise->waiters = NULL;
  for (; waiter; waiter = waiter->next) notify(waiter, promise);
}

void promise_wait(rondo_promise *waiter, rondo_promise *source) {
  assert(!waiter->settled && waiter->store == source->store);
  source->handled = true;
  if (source->settled) {
    notify(waiter, source);
  } else {
    waiter->next = source->waiters;
    source->waiters = waiter;
  }
}

static rondo_promise *take_other(rondo_promise *promise) {
  rondo_promise *other = promise->other;
  promise->other = NULL;
  return other;
}

static void step_settle(void *promise) {
  promise_settle(promise);
  promise_unref(promise);
}

/* ECMAScript's NewPromiseResolveThenableJob. */
static void step_adopt(void *self) {
  rondo_promise *promise = self;
  rondo_promise *adopted = take_other(promise);
  promise->step = step_settle;
  promise_wait(promise, adopted);
  promise_unref(adopted);
}

/* Carries out a resolve, reject or adopt: adopts `other` if that is set, and otherwise settles. */
static void apply_decision(rondo_promise *promise) {
  if (promise->other == promise) {
    promise_unref(take_other(promise));
    promise->outcome = (outcome){.value = RONDO_PROMISE_CYCLE, .rejected = true};
  }
  if (promise->other) {
    promise->step = step_adopt;
    queue_step(promise_ref(promise));
  } else {
    promise_settle(promise);
  }
}

static int check_undecided(const rondo_promise *promise) {
  int error = promise_check(promise);
  if (error) return error;
  return promise->decision == DECISION_REFUSED ? -EALREADY : 0;
}

static void decide(rondo_promise *promise) {
  bool at_once = promise->decision == DECISION_APPLIED;
  promise->decision = DECISION_REFUSED;
  if (at_once) apply_decision(promise);
}

/* A pointer that comes with a destroy function is ours to destroy even if the call fails. */
static int fail_and_destroy(int error, void *pointer, rondo_fn destroy) {
  if (destroy) destroy(pointer);
  return error;
}

static int decide_outcome(rondo_promise *promise, bool rejected, void *value, rondo_fn destroy) {
  int error = check_undecided(promise);
  if (error) return fail_and_destroy(error, value, destroy);
  promise->outcome.value = value;
  promise->outcome.rejected = rejected;
  promise->destroy_value = destroy;
  decide(promise);
  return 0;
}

int rondo_promise_resolve(rondo_promise *promise, void *value, rondo_fn destroy) {
  return decide_outcome(promise, false, value, destroy);
}

int rondo_promise_reject(rondo_promise *promise, void *reason, rondo_fn destroy) {
  return decide_outcome(promise, true, reason, destroy);
}

int rondo_promise_adopt(rondo_promise *promise, rondo_promise *other) {
  int error = check_undecided(promise);
  if (!error) error = promise_check(other);
  if (error) return error;
  if (other->store != promise->store) return -EINVAL;
  promise->other = promise_ref(other);
  decide(promise);
  return 0;
}

int rondo_promise_peek(const rondo_promise *promise, void **value) {
  int error = promise_check(promise);
  if (error) return error;
  if (value) *value = promise->settled ? promise->outcome.value : NULL;
  if (!promise->settled) return RONDO_PROMISE_PENDING;
  return promise->outcome.rejected ? RONDO_PROMISE_REJECTED : RONDO_PROMISE_FULFILLED;
}

/* What the reaction decides is left in the promise, for apply_decision. */
static void run_reaction(rondo_promise *promise, rondo_reaction_fn reaction, void *value) {
  promise->decision = DECISION_RECORDED;
  DISPATCH_QUEUED(promise->store->loop, RONDO_KIND_MICROTASK, promise->from, reaction,
                  promise->context, value, promise);
  promise->from = 0;
  promise->decision = DECISION_REFUSED;
}

static void step_then(void *self) {
  rondo_promise *promise = self;
  rondo_reaction_fn reaction = promise->outcome.rejected ? promise->rejected : promise->fulfilled;
  if (reaction) {
    outcome source = promise_take_outcome(promise);
    run_reaction(promise, reaction, source.value);
    /* A result without a destroy function may point into the source's value. */
    if (promise->outcome.value && !promise->destroy_value)
      promise->outcome.owner = source.owner;
    else
      promise_unref(source.owner);
  } else {
    origin_cancel(promise->store->loop, promise->from);
  }
  promise_drop_context(promise);
  apply_decision(promise);
  promise_unref(promise);
}

/* In ECMAScript, `finally(f)` adopts an inner promise: `Promise.resolve(f()).then(() => outcome)`.
 * While that inner promise waits, it keeps the original outcome: the value in `context`, the
 * value's owner in `other`, and whether it was a rejection in its choice of step. It settles with
 * that outcome, unless the promise that `f` returned is rejected. */
static void restore_outcome(rondo_promise *promise, bool rejected) {
  if (!promise->outcome.rejected) {
    promise_unref(promise->outcome.owner);
    promise->outcome = (outcome){promise->context, take_other(promise), rejected};
  }
  step_settle(promise);
}

static void step_restore_value(void *promise) { restore_outcome(promise, false); }

static void step_restore_reason(void *promise) { restore_outcome(promise, true); }

/* After a finally reaction that did not reject: discards its value, and has `promise` adopt
 * `inner`. Takes over the references to `inner` and to the source's owner. */
static void adopt_inner(rondo_promise *promise, rondo_promise *inner, outcome source) {
  rondo_fn destroy = promise->destroy_value;
  promise->destroy_value = NULL;
  void *ignored = promise_take_outcome(promise).value;
  if (destroy) destroy(ignored);

  inner->step = source.rejected ? step_restore_reason : step_restore_value;
  inner->context = source.value;
  inner->other = source.owner;
  rondo_promise *awaited = take_other(promise);
  promise->other = promise_ref(inner);
  if (awaited)
    promise_wait(inner, awaited);
  else
    queue_step(inner);
  promise_unref(awaited);
}

static void step_finally(void *self) {
  rondo_promise *promise = self;
  rondo_promise *inner = take_other(promise);
  outcome source = promise_take_outcome(promise);
  run_reaction(promise, promise->fulfilled, NULL);
  if (promise->outcome.rejected) {
    promise_unref(source.owner);
    promise_unref(inner);
  } else {
    adopt_inner(promise, inner, source);
  }
  promise_drop_context(promise);
  apply_decision(promise);
  promise_unref(promise);
}

/* `step` is step_then or step_finally. The inner promise of a finally is created now, since the
 * step must not fail. */
static int add_reaction(rondo_promise *source, rondo_promise **result, rondo_fn step,
                        rondo_reaction_fn fulfilled, rondo_reaction_fn rejected, void *context,
                        rondo_fn destroy) {
  int error = promise_check(source);
  if (error) return fail_and_destroy(error, context, destroy);
  rondo_promise *waiter = promise_new(source->store, step);
  if (waiter && step == step_finally) waiter->other = promise_new(source->store, NULL);
  if (!waiter || (step == step_finally && !waiter->other)) {
    promise_unref(waiter);
    return fail_and_destroy(-ENOMEM, context, destroy);
  }
  waiter->fulfilled = fulfilled;
  waiter->rejected = rejected;
  waiter->context = context;
  waiter->destroy_context = destroy;
  waiter->from = origin_here(source->store->loop, RONDO_KIND_MICROTASK);
  promise_wait(waiter, source);
  promise_hand_out(waiter, result);
  return 0;
}

int rondo_promise_then(rondo_promise *promise, rondo_promise **result, rondo_reaction_fn fulfilled,
                       rondo_reaction_fn rejected, void *context, rondo_fn destroy) {
  return add_reaction(promise, result, step_then, fulfilled, rejected, context, destroy);
}

int rondo_promise_catch(rondo_promise *promise, rondo_promise **result, rondo_reaction_fn rejected,
                        void *context, rondo_fn destroy) {
  return rondo_promise_then(promise, result, NULL, rejected, context, destroy);
}

int rondo_promise_finally(rondo_promise *promise, rondo_promise **result, rondo_reaction_fn settled,
                          void *context, rondo_fn destroy) {
  rondo_fn step = settled ? step_finally : step_then;
  return add_reaction(promise, result, step, settled, NULL, context, destroy);
}
