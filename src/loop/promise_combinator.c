/* all, any, race and allSettled. Each input gets an internal promise as its waiter. When the input
 * settles, that waiter's step either settles the combined promise at once, or stores the outcome in
 * a list. When the list is full, the combined promise settles with it.
 *
 * A waiter's `other` is the combined promise, and its `context` is its item in the list. The list
 * is the combined promise's `context` until it is full, and then its value. */
#include <stdlib.h>

#include "loop/promise.h"

/* Lists up to this length come from a slab. */
enum { SHORT_LIST = 16 };

typedef struct outcome_list {
  rondo_outcomes visible;
  promise_store *store;
  size_t missing;        /* how many items have no outcome yet */
  rondo_outcome items[]; /* followed by a reference to the owner of each item's value */
} outcome_list;

typedef struct combinator {
  rondo_fn step;
  bool has_list, list_rejects; /* for `any`, a full list is a rejection */
} combinator;

static size_t list_size(size_t count) {
  return sizeof(outcome_list) + count * (sizeof(rondo_outcome) + sizeof(rondo_promise *));
}

static rondo_promise **owners(outcome_list *list) {
  return (rondo_promise **)(list->items + list->visible.count);
}

static outcome_list *list_create(promise_store *store, size_t count) {
  store->short_lists.size = (uint32_t)list_size(SHORT_LIST);
  outcome_list *list =
      count <= SHORT_LIST ? slab_take(&store->short_lists) : malloc(list_size(count));
  if (!list) return NULL;
  *list = (outcome_list){.visible = {count, list->items}, .store = store, .missing = count};
  for (size_t at = 0; at < count; at++) owners(list)[at] = NULL;
  return list;
}

static void list_destroy(void *self) {
  outcome_list *list = self;
  if (!list->store->stopping)
    for (size_t at = 0; at < list->visible.count; at++) promise_unref(owners(list)[at]);
  if (list->visible.count <= SHORT_LIST)
    slab_give(&list->store->short_lists, list);
  else
    free(list);
}

static void settle_with_list(rondo_promise *combined, bool rejected) {
  combined->outcome = (outcome){.value = combined->context, .rejected = rejected};
  combined->destroy_value = combined->destroy_context;
  combined->destroy_context = NULL;
  promise_settle(combined);
}

/* Settles the combined promise with this input's outcome, unless another came first. */
static void step_race(void *self) {
  rondo_promise *waiter = self;
  rondo_promise *combined = waiter->other;
  if (!combined->settled) {
    combined->outcome = promise_take_outcome(waiter);
    promise_drop_context(combined);
    promise_settle(combined);
  }
  promise_unref(waiter);
}

/* Stores this input's outcome in the list. */
static void collect(rondo_promise *waiter, bool list_rejects) {
  rondo_promise *combined = waiter->other;
  if (!combined->settled) {
    outcome_list *list = combined->context;
    rondo_outcome *item = waiter->context;
    assert(list->missing > 0 && (size_t)(item - list->items) < list->visible.count);
    outcome input = promise_take_outcome(waiter);
    *item = (rondo_outcome){input.value, input.rejected};
    owners(list)[item - list->items] = input.owner;
    if (--list->missing == 0) settle_with_list(combined, list_rejects);
  }
  promise_unref(waiter);
}

static void step_all(void *self) {
  rondo_promise *waiter = self;
  if (waiter->outcome.rejected)
    step_race(waiter);
  else
    collect(waiter, false);
}

static void step_any(void *self) {
  rondo_promise *waiter = self;
  if (waiter->outcome.rejected)
    collect(waiter, true);
  else
    step_race(waiter);
}

static void step_all_settled(void *waiter) { collect(waiter, false); }

static int check_inputs(const promise_store *store, rondo_promise *const *inputs, size_t count) {
  if (count && !inputs) return -EINVAL;
  for (size_t at = 0; at < count; at++) {
    int error = promise_check(inputs[at]);
    if (error) return error;
    if (inputs[at]->store != store) return -EINVAL;
  }
  return 0;
}

/* Creates all waiters before attaching any, so that a failure leaves the inputs as they were. Until
 * then they are kept in the combined promise's own `waiters`, so freeing it frees them too. */
static bool prepare(rondo_promise *combined, const combinator *kind, size_t count) {
  if (kind->has_list) {
    combined->context = list_create(combined->store, count);
    if (!combined->context) return false;
    combined->destroy_context = list_destroy;
  }
  for (size_t at = 0; at < count; at++) {
    rondo_promise *waiter = promise_new(combined->store, kind->step);
    if (!waiter) return false;
    waiter->next = combined->waiters;
    combined->waiters = waiter;
  }
  return true;
}

static void attach(rondo_promise *combined, const combinator *kind, rondo_promise *const *inputs) {
  for (size_t at = 0; combined->waiters; at++) {
    rondo_promise *waiter = combined->waiters;
    combined->waiters = waiter->next;
    waiter->other = promise_ref(combined);
    if (kind->has_list) waiter->context = &((outcome_list *)combined->context)->items[at];
    promise_wait(waiter, inputs[at]);
  }
}

static int combine(rondo_loop *loop, rondo_promise **result, rondo_promise *const *inputs,
                   size_t count, combinator kind) {
  promise_store *store;
  int error = result ? promise_store_of(loop, &store) : -EINVAL;
  if (!error) error = check_inputs(store, inputs, count);
  if (error) return error;
  rondo_promise *combined = promise_new(store, NULL);
  bool prepared = combined && prepare(combined, &kind, count);
  if (prepared) {
    attach(combined, &kind, inputs);
    if (kind.has_list && count == 0) settle_with_list(combined, kind.list_rejects);
    promise_hand_out(combined, result);
  }
  promise_unref(combined);
  return prepared ? 0 : -ENOMEM;
}

int rondo_promise_all(rondo_loop *loop, rondo_promise **result, rondo_promise *const *inputs,
                      size_t count) {
  return combine(loop, result, inputs, count, (combinator){step_all, true, false});
}

int rondo_promise_any(rondo_loop *loop, rondo_promise **result, rondo_promise *const *inputs,
                      size_t count) {
  return combine(loop, result, inputs, count, (combinator){step_any, true, true});
}

int rondo_promise_race(rondo_loop *loop, rondo_promise **result, rondo_promise *const *inputs,
                       size_t count) {
  return combine(loop, result, inputs, count, (combinator){step_race, false, false});
}

int rondo_promise_all_settled(rondo_loop *loop, rondo_promise **result,
                              rondo_promise *const *inputs, size_t count) {
  return combine(loop, result, inputs, count, (combinator){step_all_settled, true, false});
}
