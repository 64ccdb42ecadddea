/* Creating and freeing promises. They are reference-counted, and come from one slab for each loop.
 */
#include "loop/dispatch.h"
#include "loop/promise.h"

static void destroy_payload(rondo_promise *promise) {
  promise_drop_context(promise);
  if (promise->destroy_value) promise->destroy_value(promise->outcome.value);
}

static int start_store(rondo_loop *loop, void *state) {
  promise_store *store = state;
  store->loop = loop;
  store->promises.size = sizeof(rondo_promise);
  return 0;
}

/* Walks the slab instead of following references, so that cycles are freed too. */
static void stop_store(rondo_loop *loop, void *state) {
  (void)loop;
  promise_store *store = state;
  store->stopping = true;
  for (uint32_t index = 0; index < store->promises.used; index++) {
    rondo_promise *promise = slab_at(&store->promises, index);
    if (promise->references) destroy_payload(promise);
  }
  slab_destroy(&store->promises);
  slab_destroy(&store->short_lists);
}

static const service_type store_service = {
    .slot = SERVICE_PROMISES,
    .size = sizeof(promise_store),
    .start = start_store,
    .stop = stop_store,
};

int promise_store_of(rondo_loop *loop, promise_store **store) {
  int error = loop_check(loop);
  if (!error && !loop->services[SERVICE_PROMISES].state)
    error = service_start(loop, &store_service);
  if (error) return error;
  *store = loop->services[SERVICE_PROMISES].state;
  return (*store)->stopping ? -EBADF : 0;
}

rondo_promise *promise_new(promise_store *store, rondo_fn step) {
  if (microtask_reserve(store->loop) < 0) return NULL;
  rondo_promise *promise = slab_take(&store->promises);
  if (!promise) {
    microtask_unreserve(store->loop);
    return NULL;
  }
  /* Set field by field: the compiler would clear a struct of this size with a slow `rep stos`. */
  promise->store = store;
  promise->waiters = promise->other = NULL;
  promise->outcome = (outcome){0};
  promise->destroy_value = promise->destroy_context = NULL;
  promise->step = step;
  promise->references = 1;
  promise->from = 0;
  promise->held = 0;
  promise->decision = DECISION_REFUSED;
  promise->settled = promise->handled = false;
  return promise;
}

static void free_later(rondo_promise *promise) {
  promise->next = promise->store->to_free;
  promise->store->to_free = promise;
}

static void unref_later(rondo_promise *promise) {
  if (promise && --promise->references == 0) free_later(promise);
}

static void free_one(promise_store *store, rondo_promise *promise) {
  assert(!promise->references && !promise->held);
  while (promise->waiters) {
    rondo_promise *waiter = promise->waiters;
    promise->waiters = waiter->next;
    /* Its reaction can never run now. */
    origin_cancel(store->loop, waiter->from);
    promise_drop_context(waiter);
    unref_later(waiter);
  }
  destroy_payload(promise);
  unref_later(promise->outcome.owner);
  unref_later(promise->other);
  if (!promise->settled) microtask_unreserve(store->loop);
  slab_give(&store->promises, promise);
}

/* Uses a list instead of recursion, since a long chain would overflow the stack. A promise that a
 * destroy function releases joins the same list. */
__attribute__((noinline)) static void free_with_dependants(promise_store *store,
                                                           rondo_promise *promise) {
  free_later(promise);
  if (store->freeing) return;
  store->freeing = true;
  while ((promise = store->to_free)) {
    store->to_free = promise->next;
    free_one(store, promise);
  }
  store->freeing = false;
}

void promise_free(rondo_promise *promise) {
  bool owns_nothing = promise->settled && !promise->destroy_value && !promise->destroy_context &&
                      !promise->outcome.owner && !promise->other;
  if (owns_nothing)
    slab_give(&promise->store->promises, promise);
  else
    free_with_dependants(promise->store, promise);
}

int rondo_promise_create(rondo_loop *loop, rondo_promise **promise) {
  promise_store *store;
  int error = promise ? promise_store_of(loop, &store) : -EINVAL;
  if (error) return error;
  rondo_promise *made = promise_new(store, NULL);
  if (!made) return -ENOMEM;
  made->decision = DECISION_APPLIED;
  made->held = 1;
  *promise = made;
  return 0;
}

int rondo_promise_retain(rondo_promise *promise) {
  int error = promise_check(promise);
  if (error) return error;
  promise->held++;
  promise->references++;
  return 0;
}

int rondo_promise_release(rondo_promise *promise) {
  /* A destroy function may release promises while stop_store frees them all. */
  if (promise && promise->store->stopping) return 0;
  int error = promise_check(promise);
  if (error) return error;
  if (!promise->held) return -EBADF;
  promise->held--;
  promise_unref(promise);
  return 0;
}
