/* Settling and reactions. Each step is one of the jobs that ECMAScript would queue, even where it
 * has next to nothing to do: programs can count them. */
#include "loop/promise.h"

#include "loop/dispatch.h"

/* Takes over one reference to the promise. */
static void queue_step(rondo_promise *promise) {
  microtask_queue_step(promise->store->loop, promise->step, promise);
}

static void notify(rondo_promise *waiter, rondo_promise *source) {
  waiter->outcome.value = source->outcome.value;
  waiter->outcome.rejected = source->outcome.rejected;
  waiter->outcome.keeper = promise_ref(source->destroy_value ? source : source->outcome.keeper);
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
  promise->settled = true;
  microtask_unreserve(promise->store->loop);
  if (promise->outcome.rejected && !promise->handled) promise_note_unhandled(promise);
  rondo_promise *waiter = oldest_first(promise->waiters);
  promise->waiters = NULL;
  for (; waiter; waiter = waiter->next) notify(waiter, promise);
}

void promise_wait(rondo_promise *waiter, rondo_promise *source) {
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

static void step_pass_on(void *promise) {
  promise_settle(promise);
  promise_unref(promise);
}

/* ECMAScript's NewPromiseResolveThenableJob. */
static void step_follow(void *self) {
  rondo_promise *promise = self;
  rondo_promise *adopted = take_other(promise);
  promise->step = step_pass_on;
  promise_wait(promise, adopted);
  promise_unref(adopted);
}

/* Acts on a decision: to adopt `other` if that is set, else to settle. */
static void apply_decision(rondo_promise *promise) {
  if (promise->other == promise) {
    promise_unref(take_other(promise));
    promise->outcome = (outcome){.value = RONDO_PROMISE_CYCLE, .rejected = true};
  }
  if (promise->other) {
    promise->step = step_follow;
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

/* What comes with a destroy function is rondo's even if the call fails. */
static int refuse(int error, void *pointer, rondo_fn destroy) {
  if (destroy) destroy(pointer);
  return error;
}

static int decide_outcome(rondo_promise *promise, bool rejected, void *value, rondo_fn destroy) {
  int error = check_undecided(promise);
  if (error) return refuse(error, value, destroy);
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

/* Leaves the reaction's decision in the promise, not yet applied. */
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
    if (promise->outcome.value && !promise->destroy_value)
      promise->outcome.keeper = source.keeper;
    else
      promise_unref(source.keeper);
  } else {
    origin_cancel(promise->store->loop, promise->from);
  }
  promise_drop_context(promise);
  apply_decision(promise);
  promise_unref(promise);
}

/* In ECMAScript a finally reaction returns `Promise.resolve(its result).then(() => outcome)`. That
 * inner promise is the relay. While it waits, the outcome that it is to pass on lies in its
 * `context` and `other`, and its step says whether that is a rejection. */
static void relay(rondo_promise *promise, bool rejected) {
  if (!promise->outcome.rejected) {
    promise_unref(promise->outcome.keeper);
    promise->outcome = (outcome){promise->context, take_other(promise), rejected};
  }
  step_pass_on(promise);
}

static void step_relay_value(void *promise) { relay(promise, false); }

static void step_relay_reason(void *promise) { relay(promise, true); }

/* Has `promise`, whose finally reaction did not reject, adopt its relay. Takes over `inner`. */
static void start_relay(rondo_promise *promise, rondo_promise *inner, outcome source) {
  rondo_fn destroy = promise->destroy_value;
  promise->destroy_value = NULL;
  void *ignored = promise_take_outcome(promise).value;
  if (destroy) destroy(ignored);

  inner->step = source.rejected ? step_relay_reason : step_relay_value;
  inner->context = source.value;
  inner->other = source.keeper;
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
    promise_unref(source.keeper);
    promise_unref(inner);
  } else {
    start_relay(promise, inner, source);
  }
  promise_drop_context(promise);
  apply_decision(promise);
  promise_unref(promise);
}

static void add_reaction(rondo_promise *waiter, rondo_promise *source, rondo_promise **result,
                         void *context, rondo_fn destroy) {
  waiter->context = context;
  waiter->destroy_context = destroy;
  waiter->from = origin_here(source->store->loop, RONDO_KIND_MICROTASK);
  promise_wait(waiter, source);
  promise_hand_out(waiter, result);
}

int rondo_promise_then(rondo_promise *promise, rondo_promise **result, rondo_reaction_fn fulfilled,
                       rondo_reaction_fn rejected, void *context, rondo_fn destroy) {
  int error = promise_check(promise);
  if (error) return refuse(error, context, destroy);
  rondo_promise *waiter = promise_new(promise->store, step_then);
  if (!waiter) return refuse(-ENOMEM, context, destroy);
  waiter->fulfilled = fulfilled;
  waiter->rejected = rejected;
  add_reaction(waiter, promise, result, context, destroy);
  return 0;
}

int rondo_promise_catch(rondo_promise *promise, rondo_promise **result, rondo_reaction_fn rejected,
                        void *context, rondo_fn destroy) {
  return rondo_promise_then(promise, result, NULL, rejected, context, destroy);
}

int rondo_promise_finally(rondo_promise *promise, rondo_promise **result, rondo_reaction_fn settled,
                          void *context, rondo_fn destroy) {
  if (!settled) return rondo_promise_then(promise, result, NULL, NULL, context, destroy);
  int error = promise_check(promise);
  if (error) return refuse(error, context, destroy);
  rondo_promise *waiter = promise_new(promise->store, step_finally);
  if (waiter) waiter->other = promise_new(promise->store, NULL);
  if (!waiter || !waiter->other) {
    promise_unref(waiter);
    return refuse(-ENOMEM, context, destroy);
  }
  waiter->fulfilled = settled;
  add_reaction(waiter, promise, result, context, destroy);
  return 0;
}
