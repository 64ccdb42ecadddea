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

/* The combinators differ only in which outcomes of an input settle the combined promise at once. If
 * both do, as for `race`, no list is needed. */
enum { ON_VALUE = 1 << 0, ON_REASON = 1 << 1, ON_EITHER = ON_VALUE | ON_REASON };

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

/* If a value would have ended it early, as for `any`, the list holds only reasons. */
static void settle_with_list(rondo_promise *combined) {
  combined->outcome =
      (outcome){.value = combined->context, .rejected = combined->ends_on & ON_VALUE};
  combined->destroy_value = combined->destroy_context;
  combined->destroy_context = NULL;
  promise_settle(combined);
}

static void take_input(rondo_promise *combined, rondo_promise *waiter) {
  outcome input = promise_take_outcome(waiter);
  if (combined->ends_on & (input.rejected ? ON_REASON : ON_VALUE)) {
    combined->outcome = input;
    promise_drop_context(combined);
    promise_settle(combined);
    return;
  }
  outcome_list *list = combined->context;
  rondo_outcome *item = waiter->context;
  assert(list->missing > 0 && (size_t)(item - list->items) < list->visible.count);
  *item = (rondo_outcome){input.value, input.rejected};
  owners(list)[item - list->items] = input.owner;
  if (--list->missing == 0) settle_with_list(combined);
}

static void step_input(void *self) {
  rondo_promise *waiter = self, *combined = waiter->other;
  if (!combined->settled) take_input(combined, waiter);
  promise_unref(waiter);
}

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
static bool prepare(rondo_promise *combined, unsigned ends_on, size_t count) {
  combined->ends_on = (uint8_t)ends_on;
  if (ends_on != ON_EITHER) {
    combined->context = list_create(combined->store, count);
    if (!combined->context) return false;
    combined->destroy_context = list_destroy;
  }
  for (size_t at = 0; at < count; at++) {
    rondo_promise *waiter = promise_new(combined->store, step_input);
    if (!waiter) return false;
    waiter->next = combined->waiters;
    combined->waiters = waiter;
  }
  return true;
}

static void attach(rondo_promise *combined, rondo_promise *const *inputs) {
  outcome_list *list = combined->ends_on == ON_EITHER ? NULL : combined->context;
  for (size_t at = 0; combined->waiters; at++) {
    rondo_promise *waiter = combined->waiters;
    combined->waiters = waiter->next;
    waiter->other = promise_ref(combined);
    if (list) waiter->context = &list->items[at];
    promise_wait(waiter, inputs[at]);
  }
  if (list && !list->missing) settle_with_list(combined);
}

static int combine(rondo_loop *loop, rondo_promise **result, rondo_promise *const *inputs,
                   size_t count, unsigned ends_on) {
  promise_store *store;
  int error = result ? promise_store_of(loop, &store) : -EINVAL;
  if (!error) error = check_inputs(store, inputs, count);
  if (error) return error;
  rondo_promise *combined = promise_new(store, NULL);
  bool prepared = combined && prepare(combined, ends_on, count);
  if (prepared) {
    attach(combined, inputs);
    promise_hand_out(combined, result);
  }
  promise_unref(combined);
  return prepared ? 0 : -ENOMEM;
}

int rondo_promise_all(rondo_loop *loop, rondo_promise **result, rondo_promise *const *inputs,
                      size_t count) {
  return combine(loop, result, inputs, count, ON_REASON);
}

int rondo_promise_any(rondo_loop *loop, rondo_promise **result, rondo_promise *const *inputs,
                      size_t count) {
  return combine(loop, result, inputs, count, ON_VALUE);
}

int rondo_promise_race(rondo_loop *loop, rondo_promise **result, rondo_promise *const *inputs,
                       size_t count) {
  return combine(loop, result, inputs, count, ON_EITHER);
}

int rondo_promise_all_settled(rondo_loop *loop, rondo_promise **result,
                              rondo_promise *const *inputs, size_t count) {
  return combine(loop, result, inputs, count, 0);
}
