/* Each stall here lasts until it has been reported, so none depends on a clock. */
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/child.h"
#include "support/loop_fixture.h"

#define THRESHOLD (4 * RONDO_MILLISECOND)

static struct {
  rondo_loop *loop;
  const char *awaited_name;
  rondo_stall_cause awaited_cause;
  atomic_int reports; /* of the awaited stall, while it lasted */
  int ends, wrong_causes;
  rondo_stall first, last;
} seen;

static void on_report(void *context, const rondo_stall *stall) {
  (void)context;
  if (strncmp(stall->callback, seen.awaited_name, strlen(seen.awaited_name)) != 0) return;
  if (stall->ended) {
    seen.ends += seen.reports > 0;
  } else if (stall->cause != seen.awaited_cause) {
    /* A chain whose thread gets no CPU looks like one long callback. */
    seen.wrong_causes += stall->cause != RONDO_STALL_CALLBACK;
  } else {
    *(seen.reports ? &seen.last : &seen.first) = *stall;
    seen.reports++;
  }
}

static void await_stall(rondo_loop *loop, const char *name, rondo_stall_cause cause) {
  memset(&seen, 0, sizeof seen);
  seen.loop = loop;
  seen.awaited_name = name;
  seen.awaited_cause = cause;
  rondo_watchdog_options options = {sizeof options, THRESHOLD, on_report, NULL};
  assert_ok(rondo_watchdog_start(loop, &options));
}

static void assert_reported_in(rondo_phase phase) {
  assert_ok(rondo_run(seen.loop));
  assert_int_equal(seen.first.phase, phase);
  assert_true(seen.first.duration >= THRESHOLD);
  assert_int_equal(seen.ends, 1);
  assert_int_equal(seen.wrong_causes, 0);
}

static void block_for_reports(void *count) {
  while (seen.reports < (intptr_t)count) usleep(1000);
}

static void a_long_callback_is_named_while_it_lasts_and_again_later(void **state) {
  await_stall(*state, "block_for_reports (watchdog_test+0x", RONDO_STALL_CALLBACK);
  rondo_set_timeout(*state, 1, block_for_reports, (void *)2);
  assert_reported_in(RONDO_PHASE_TIMERS);
  assert_int_equal(seen.first.kind, RONDO_KIND_TIMER);
  assert_true(seen.last.duration >= 4 * THRESHOLD);
}

static void queue_long_tick(void *loop) { rondo_next_tick(loop, block_for_reports, (void *)1); }

static void one_long_tick_is_no_chain(void **state) {
  await_stall(*state, "block_for_reports", RONDO_STALL_CALLBACK);
  rondo_set_immediate(*state, queue_long_tick, *state);
  assert_reported_in(RONDO_PHASE_CHECK);
}

static void tick_again(void *loop) {
  if (!seen.reports) rondo_next_tick(loop, tick_again, loop);
}

static void a_chain_of_ticks_is_named(void **state) {
  await_stall(*state, "tick_again", RONDO_STALL_TICKS);
  rondo_next_tick(*state, tick_again, *state);
  assert_reported_in(RONDO_PHASE_NONE);
}

static void microtask_again(void *loop) {
  if (!seen.reports) rondo_queue_microtask(loop, microtask_again, loop);
}

static void a_chain_of_microtasks_is_named(void **state) {
  await_stall(*state, "microtask_again", RONDO_STALL_PROMISES);
  rondo_set_immediate(*state, microtask_again, *state);
  assert_reported_in(RONDO_PHASE_CHECK);
}

static void count_report(void *count, const rondo_stall *stall) {
  (void)stall;
  ++*(atomic_int *)count;
}

static void waiting_and_the_time_between_runs_are_no_stall(void **state) {
  static atomic_int reports;
  rondo_watchdog_options options = {sizeof options, 250 * RONDO_MILLISECOND, count_report,
                                    &reports};
  assert_ok(rondo_watchdog_start(*state, &options));
  rondo_set_immediate(*state, log_text, "immediate");
  rondo_set_timeout(*state, 300, log_text, "timer");
  assert_ok(rondo_run(*state));
  usleep(300000);
  assert_int_equal(reports, 0);
}

static void stall_in_child(void *loop) {
  assert_ok(rondo_loop_revive(loop));
  await_stall(loop, "block_for_reports", RONDO_STALL_CALLBACK);
  rondo_set_immediate(loop, block_for_reports, (void *)1);
  assert_reported_in(RONDO_PHASE_CHECK);
  assert_ok(rondo_loop_destroy(loop));
}

static void the_child_of_a_fork_is_watched(void **state) {
  skip_if_emulated("new threads after a fork");
#ifdef __SANITIZE_THREAD__
  skip(); /* TSan takes the child's thread for the parent's, whose stack it gets. */
#endif
  a_chain_of_ticks_is_named(state);
  assert_child_passes(stall_in_child, *state);
}

static void wrong_options_are_refused(void **state) {
  rondo_watchdog_options options = {.size = sizeof options, .threshold = 100};
  assert_int_equal(rondo_watchdog_start(*state, &options), -EINVAL);
  assert_int_equal(rondo_watchdog_start(*state, &(rondo_watchdog_options){0}), -EINVAL);
  assert_int_equal(rondo_watchdog_start(NULL, NULL), -EINVAL);
  assert_ok(rondo_watchdog_start(*state, NULL));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      loop_test(a_long_callback_is_named_while_it_lasts_and_again_later),
      loop_test(one_long_tick_is_no_chain),
      loop_test(a_chain_of_ticks_is_named),
      loop_test(a_chain_of_microtasks_is_named),
      loop_test(waiting_and_the_time_between_runs_are_no_stall),
      loop_test(the_child_of_a_fork_is_watched),
      loop_test(wrong_options_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
