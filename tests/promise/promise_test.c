/* Ownership, errors and limits. The order of reactions is compared with Node's in tests/nests/. */
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "support/child.h"
#include "support/loop_fixture.h"

enum { MILLION = 1000000 };

static rondo_promise *pending(rondo_loop *loop) {
  rondo_promise *promise;
  assert_ok(rondo_promise_create(loop, &promise));
  return promise;
}

static void log_free(void *text) {
  log_event("free-%s", (char *)text);
  free(text);
}

static rondo_promise *fulfilled(rondo_loop *loop, const char *text) {
  rondo_promise *promise = pending(loop);
  assert_ok(rondo_promise_resolve(promise, strdup(text), log_free));
  return promise;
}

static rondo_promise *rejected(rondo_loop *loop, const char *text) {
  rondo_promise *promise = pending(loop);
  assert_ok(rondo_promise_reject(promise, strdup(text), log_free));
  return promise;
}

static void release(void *promise) { assert_ok(rondo_promise_release(promise)); }

static void log_value(void *context, void *value, rondo_promise *result) {
  (void)context, (void)result;
  log_event("%s", (char *)value);
}

static void pass_tail(void *context, void *value, rondo_promise *result) {
  (void)context;
  assert_ok(rondo_promise_resolve(result, (char *)value + 1, NULL));
}

static void resolve_anew(void *text, void *value, rondo_promise *result) {
  (void)value;
  assert_ok(rondo_promise_resolve(result, strdup(text), log_free));
}

/* These take the caller's reference, and give one to the next promise of the chain. */
static rondo_promise *then(rondo_promise *promise, rondo_reaction_fn reaction, void *context) {
  rondo_promise *next;
  assert_ok(rondo_promise_then(promise, &next, reaction, NULL, context, NULL));
  release(promise);
  return next;
}

static rondo_promise *finally(rondo_promise *promise, rondo_reaction_fn reaction, void *context) {
  rondo_promise *next;
  assert_ok(rondo_promise_finally(promise, &next, reaction, context, NULL));
  release(promise);
  return next;
}

static void a_value_lasts_as_long_as_its_promise_is_held(void **state) {
  rondo_promise *promise = fulfilled(*state, "value");
  assert_ok(rondo_promise_retain(promise));
  release(promise);
  assert_ok(rondo_run(*state));
  void *value;
  assert_int_equal(rondo_promise_peek(promise, &value), RONDO_PROMISE_FULFILLED);
  assert_string_equal(value, "value");
  assert_log("");
  release(promise);
  assert_log("free-value");
}

static void a_value_that_is_passed_on_is_freed_after_its_last_reaction(void **state) {
  rondo_promise *chain = then(then(fulfilled(*state, "abc"), NULL, NULL), pass_tail, NULL);
  release(then(finally(chain, resolve_anew, "ignored"), log_value, NULL));
  assert_ok(rondo_run(*state));
  assert_log("free-ignored bc free-abc");
}

static void a_value_that_is_replaced_is_freed_at_once(void **state) {
  release(then(then(fulfilled(*state, "old"), resolve_anew, "new"), log_value, NULL));
  assert_ok(rondo_run(*state));
  assert_log("free-old new free-new");
}

static void a_context_is_freed_whether_or_not_its_reaction_runs(void **state) {
  rondo_promise *promise = fulfilled(*state, "value"), *dropped = pending(*state), *kept;
  assert_ok(rondo_promise_then(promise, NULL, log_value, NULL, strdup("ran"), log_free));
  assert_ok(rondo_promise_catch(promise, NULL, log_value, strdup("skipped"), log_free));
  assert_ok(rondo_promise_finally(dropped, &kept, log_value, strdup("abandoned"), log_free));
  release(dropped);
  assert_log("free-abandoned");
  assert_ok(rondo_run(*state));
  assert_log("value free-ran free-skipped");
  assert_int_equal(rondo_promise_peek(kept, NULL), RONDO_PROMISE_PENDING);
}

static void log_outcomes(void *context, void *value, rondo_promise *result) {
  (void)context, (void)result;
  const rondo_outcomes *outcomes = value;
  for (size_t at = 0; at < outcomes->count; at++)
    log_event("%c%s", outcomes->items[at].rejected ? '-' : '+', (char *)outcomes->items[at].value);
}

static void a_list_of_outcomes_owns_its_values(void **state) {
  rondo_promise *inputs[] = {fulfilled(*state, "a"), rejected(*state, "b")}, *both;
  assert_ok(rondo_promise_all_settled(*state, &both, inputs, 2));
  release(inputs[0]);
  release(inputs[1]);
  assert_ok(rondo_promise_then(both, NULL, log_outcomes, NULL, NULL, NULL));
  assert_ok(rondo_run(*state));
  assert_log("+a -b");
  release(both);
  assert_log("free-b free-a");
}

static void a_combinator_that_ends_early_lets_go_of_the_other_values(void **state) {
  rondo_promise *inputs[] = {fulfilled(*state, "a"), rejected(*state, "b"), pending(*state)}, *all;
  assert_ok(rondo_promise_all(*state, &all, inputs, 3));
  release(inputs[0]);
  assert_ok(rondo_promise_catch(all, NULL, log_value, NULL, NULL));
  assert_ok(rondo_run(*state));
  assert_log("free-a b");
}

static void destroying_the_loop_frees_what_is_held_queued_or_cyclic(void **state) {
  rondo_promise *a = pending(*state), *b = pending(*state), *own = pending(*state), *all;
  assert_ok(rondo_promise_adopt(a, b));
  assert_ok(rondo_promise_adopt(b, a));
  assert_ok(rondo_promise_then(a, NULL, log_value, NULL, strdup("x"), log_free));
  assert_ok(rondo_promise_resolve(own, own, release));
  rondo_promise *inputs[] = {fulfilled(*state, "x"), a};
  assert_ok(rondo_promise_all(*state, &all, inputs, 2));
  release(inputs[0]);
  release(a);
  release(b);
  assert_ok(rondo_run(*state));
  release(finally(rejected(*state, "x"), log_value, NULL));
  assert_log("");
  assert_ok(rondo_loop_destroy(*state));
  *state = NULL;
  assert_log("free-x free-x free-x");
}

static void only_the_first_decision_counts(void **state) {
  rondo_promise *first = fulfilled(*state, "first"), *adopter = pending(*state);
  assert_int_equal(rondo_promise_reject(first, strdup("second"), log_free), -EALREADY);
  assert_ok(rondo_promise_adopt(adopter, first));
  assert_int_equal(rondo_promise_resolve(adopter, NULL, NULL), -EALREADY);
  rondo_promise *derived = then(adopter, log_value, NULL);
  assert_int_equal(rondo_promise_adopt(derived, first), -EALREADY);
  assert_ok(rondo_run(*state));
  assert_log("free-second first");
}

static void a_promise_that_adopts_itself_is_rejected(void **state) {
  rondo_promise *promise = pending(*state);
  assert_ok(rondo_promise_adopt(promise, promise));
  void *reason;
  assert_int_equal(rondo_promise_peek(promise, &reason), RONDO_PROMISE_REJECTED);
  assert_ptr_equal(reason, RONDO_PROMISE_CYCLE);
}

static void bad_arguments_are_refused_and_change_nothing(void **state) {
  rondo_loop *other_loop;
  assert_ok(rondo_loop_create(&other_loop, NULL));
  rondo_promise *ours = pending(*state), *foreign = pending(other_loop), *freed = pending(*state);
  rondo_promise *result;
  release(freed);
  assert_int_equal(rondo_promise_release(freed), -EBADF);
  assert_int_equal(rondo_promise_adopt(ours, freed), -EBADF);
  assert_int_equal(rondo_promise_adopt(ours, foreign), -EINVAL);
  assert_int_equal(rondo_promise_race(*state, &result, &foreign, 1), -EINVAL);
  assert_int_equal(rondo_promise_all(*state, &result, NULL, 1), -EINVAL);
  assert_int_equal(rondo_promise_any(*state, NULL, &ours, 1), -EINVAL);
  assert_int_equal(rondo_promise_create(NULL, &result), -EINVAL);
  assert_int_equal(rondo_promise_create(*state, NULL), -EINVAL);
  assert_int_equal(rondo_promise_then(NULL, NULL, log_value, NULL, strdup("x"), log_free), -EINVAL);
  assert_log("free-x");
  assert_ok(rondo_promise_resolve(ours, NULL, NULL));

  assert_ok(rondo_promise_then(ours, &result, NULL, NULL, NULL, NULL));
  release(result);
  assert_int_equal(rondo_promise_release(result), -EBADF);
  assert_ok(rondo_loop_destroy(other_loop));
}

static rondo_promise *long_chain(rondo_promise *head) {
  assert_ok(rondo_promise_retain(head));
  for (int link = 0; link < MILLION; link++) head = then(head, NULL, NULL);
  return head;
}

static void a_chain_of_a_million_settles(void **state) {
  rondo_promise *head = pending(*state);
  release(then(long_chain(head), log_value, NULL));
  assert_ok(rondo_promise_resolve(head, "end", NULL));
  assert_ok(rondo_run(*state));
  assert_log("end");
}

static void a_chain_of_a_million_is_freed(void **state) {
  rondo_promise *head = pending(*state), *tail = long_chain(head);
  assert_ok(rondo_promise_then(tail, NULL, log_value, NULL, strdup("tail"), log_free));
  release(tail);
  release(head);
  assert_log("free-tail");
}

static void a_million_values_that_own_each_other_are_freed(void **state) {
  rondo_promise *outer = fulfilled(*state, "innermost");
  for (int link = 0; link < MILLION; link++) {
    rondo_promise *inner = outer;
    outer = pending(*state);
    assert_ok(rondo_promise_resolve(outer, inner, release));
  }
  release(outer);
  assert_log("free-innermost");
}

static void adopt_context(void *other, void *value, rondo_promise *result) {
  (void)value;
  assert_ok(rondo_promise_adopt(result, other));
}

/* Uses each kind of step, once `source` is fulfilled. */
static rondo_promise *every_step(rondo_loop *loop, rondo_promise *source) {
  rondo_promise *inputs[2], *all;
  assert_ok(rondo_promise_then(source, &inputs[0], adopt_context, NULL, source, NULL));
  assert_ok(rondo_promise_finally(source, &inputs[1], adopt_context, source, NULL));
  assert_ok(rondo_promise_all(loop, &all, inputs, 2));
  release(inputs[0]);
  release(inputs[1]);
  return all;
}

static size_t heap_in_use(void) {
#ifdef __GLIBC__
  return mallinfo2().uordblks + mallinfo2().hblkhd;
#else
  skip(); /* musl does not say. */
  return 0;
#endif
}

static void steady_state_takes_no_more_memory(void **state) {
  size_t used = 0;
  for (int round = 0; round < 10000; round++) {
    rondo_promise *source = pending(*state);
    release(every_step(*state, source));
    assert_ok(rondo_promise_resolve(source, NULL, NULL));
    assert_ok(rondo_run(*state));
    release(source);
    if (round == 0) used = heap_in_use();
  }
  assert_int_equal(heap_in_use(), used);
}

static void do_nothing(void *context) { (void)context; }

static void settle_without_memory(void *context) {
  (void)context;
  rondo_loop *loop;
  assert_ok(rondo_loop_create(&loop, NULL));
  rondo_promise *source = pending(loop), *ends[100];
  for (size_t at = 0; at < 100; at++) ends[at] = every_step(loop, source);
  assert_ok(rondo_run(loop));

  assert_ok(setrlimit(RLIMIT_DATA, &(struct rlimit){1, 1}));
  while (rondo_queue_microtask(loop, do_nothing, NULL) == 0) continue;
  rondo_promise *refused;
  assert_int_equal(rondo_promise_create(loop, &refused), -ENOMEM);
  assert_int_equal(rondo_promise_all(loop, &refused, ends, 100), -ENOMEM);
  assert_ok(rondo_promise_resolve(source, NULL, NULL));
  assert_ok(rondo_run(loop));
  for (size_t at = 0; at < 100; at++)
    assert_int_equal(rondo_promise_peek(ends[at], NULL), RONDO_PROMISE_FULFILLED);
}

static void settling_needs_no_memory(void **state) {
  skip_if_emulated("limit on memory");
  (void)state;
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  skip(); /* their allocators end the process when they are refused memory */
#endif
  assert_child_passes(settle_without_memory, NULL);
}

static void log_unhandled(void *loop, rondo_promise *promise, void *reason) {
  assert_int_equal(rondo_promise_peek(promise, NULL), RONDO_PROMISE_REJECTED);
  log_event("unhandled-%s", (char *)reason);
  assert_ok(rondo_next_tick(loop, log_text, "tick"));
}

static void a_rejection_is_reported_at_the_end_of_its_chain(void **state) {
  assert_ok(rondo_set_rejection_hook(*state, log_unhandled, *state));
  assert_ok(rondo_set_immediate(*state, log_text, "immediate"));
  release(then(then(rejected(*state, "late"), log_value, NULL), log_value, NULL));
  release(rejected(*state, "early"));
  assert_ok(rondo_run(*state));
  assert_log("unhandled-early free-early unhandled-late free-late tick tick immediate");
}

static void reject_without_hook(void *context) {
  (void)context;
  rondo_loop *loop;
  assert_ok(rondo_loop_create(&loop, NULL));
  assert_ok(rondo_set_immediate(loop, log_text, "immediate"));
  assert_ok(rondo_promise_reject(pending(loop), NULL, NULL));
  assert_ok(rondo_run(loop));
  assert_log("immediate");
  assert_ok(rondo_loop_destroy(loop));
}

static void without_a_hook_a_rejection_is_a_warning(void **state) {
  (void)state;
  child_result child = run_in_child(reject_without_hook, NULL);
  assert_int_equal(child.status, 0);
  assert_non_null(strstr(child.output, "rondo: unhandled promise rejection"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(settling_needs_no_memory),
      cmocka_unit_test(without_a_hook_a_rejection_is_a_warning),
      loop_test(a_value_lasts_as_long_as_its_promise_is_held),
      loop_test(a_value_that_is_passed_on_is_freed_after_its_last_reaction),
      loop_test(a_value_that_is_replaced_is_freed_at_once),
      loop_test(a_context_is_freed_whether_or_not_its_reaction_runs),
      loop_test(a_list_of_outcomes_owns_its_values),
      loop_test(a_combinator_that_ends_early_lets_go_of_the_other_values),
      loop_test(destroying_the_loop_frees_what_is_held_queued_or_cyclic),
      loop_test(only_the_first_decision_counts),
      loop_test(a_promise_that_adopts_itself_is_rejected),
      loop_test(bad_arguments_are_refused_and_change_nothing),
      loop_test(steady_state_takes_no_more_memory),
      loop_test(a_chain_of_a_million_settles),
      loop_test(a_chain_of_a_million_is_freed),
      loop_test(a_million_values_that_own_each_other_are_freed),
      loop_test(a_rejection_is_reported_at_the_end_of_its_chain),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
