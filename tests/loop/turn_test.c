/* The order of the phases, how long poll waits, and what keeps a loop alive. */
#include <errno.h>
#include <unistd.h>

#include "support/connection.h"
#include "support/loop_fixture.h"

static rondo_loop *loop;

static void log_phase(void *unused) {
  (void)unused;
  log_event("%s", rondo_phase_name(rondo_loop_phase(loop)));
}

static void log_write_phase(void *context, int status, size_t written) {
  (void)status, (void)written;
  log_phase(context);
}

static rondo_handle *started_hook(rondo_phase phase, rondo_fn fn, void *context) {
  rondo_handle *hook;
  assert_ok(rondo_hook_create(loop, &hook, phase, fn, context));
  assert_ok(rondo_hook_start(hook));
  return hook;
}

static void use_flags(void **state, unsigned flags) {
  assert_ok(rondo_loop_destroy(*state));
  rondo_loop_options options = {.size = sizeof options, .flags = flags};
  assert_ok(rondo_loop_create(&loop, &options));
  *state = loop;
}

static void pass_time(rondo_time duration) {
  for (rondo_time end = rondo_clock() + duration; rondo_clock() < end;) continue;
}

static void fill_every_phase(void) {
  connection pair = connection_open(loop);
  rondo_handle *wakeup;
  rondo_set_timer(loop, 0, 0, log_phase, NULL);
  rondo_close(started_hook(RONDO_PHASE_CHECK, log_text, "never"), log_phase, NULL);
  rondo_set_immediate(loop, log_phase, NULL);
  rondo_wakeup_create(loop, &wakeup, log_phase, NULL);
  rondo_wakeup_send(wakeup);
  started_hook(RONDO_PHASE_PREPARE, log_phase, NULL);
  started_hook(RONDO_PHASE_IDLE, log_phase, NULL);
  rondo_write(pair.stream, "x", 1, log_write_phase, NULL);
  close(pair.peer);
  pass_time(RONDO_TIMER_GRAIN);
}

static void a_turn_runs_the_phases_in_order(void **state) {
  loop = *state;
  fill_every_phase();
  assert_int_equal(rondo_run_turn(loop, true), 1);
  assert_log("pending idle prepare poll check close timers");
}

static void the_older_order_runs_timers_first(void **state) {
  use_flags(state, RONDO_LOOP_TIMERS_FIRST);
  fill_every_phase();
  rondo_run_turn(loop, false);
  assert_log("timers pending idle prepare poll check close");
}

static void stop_loop(void *unused) {
  (void)unused;
  rondo_stop(loop);
}

static void a_run_begins_with_timers_and_stop_ends_it_after_the_turn(void **state) {
  loop = *state;
  fill_every_phase();
  started_hook(RONDO_PHASE_IDLE, stop_loop, NULL);
  assert_int_equal(rondo_run(loop), 1);
  assert_log("timers pending idle prepare poll check close");
}

static void a_stop_between_runs_ends_only_the_next(void **state) {
  loop = *state;
  rondo_set_immediate(loop, log_text, "immediate");
  rondo_stop(loop);
  assert_int_equal(rondo_run(loop), 1);
  assert_log("");
  assert_ok(rondo_run(loop));
  assert_log("immediate");
}

static void set_overdue_unreferenced_timer(void *unused) {
  (void)unused;
  rondo_set_ref(loop, rondo_set_timer(loop, 0, 0, log_text, "timer"), false);
  pass_time(RONDO_TIMER_GRAIN);
}

static void an_unreferenced_timer_from_the_last_immediate_fires_only_in_the_newer_order(
    void **state) {
  loop = *state;
  rondo_set_immediate(loop, set_overdue_unreferenced_timer, NULL);
  rondo_run(loop);
  assert_log("timer");
  use_flags(state, RONDO_LOOP_TIMERS_FIRST);
  rondo_set_immediate(loop, set_overdue_unreferenced_timer, NULL);
  rondo_run(loop);
  assert_log("");
}

static void an_overdue_timer_does_not_fire_in_a_loop_that_is_not_alive(void **state) {
  loop = *state;
  set_overdue_unreferenced_timer(NULL);
  assert_ok(rondo_run(loop));
  assert_ok(rondo_run_turn(loop, true));
  assert_log("");
}

static void poll_waits_only_when_nothing_else_is_due(void **state) {
  loop = *state;
  assert_int_equal(rondo_loop_timeout(loop), 0);
  rondo_handle *prepare = started_hook(RONDO_PHASE_PREPARE, log_text, "");
  assert_true(rondo_loop_timeout(loop) == RONDO_NEVER);
  rondo_set_ref(loop, rondo_set_timeout(loop, 3600000, log_text, ""), false);
  assert_in_range(rondo_loop_timeout(loop), 3500 * RONDO_SECOND,
                  3600 * RONDO_SECOND + 2 * RONDO_TIMER_GRAIN);

  rondo_id immediate = rondo_set_immediate(loop, log_text, "");
  assert_int_equal(rondo_loop_timeout(loop), 0);
  rondo_set_ref(loop, immediate, false);
  assert_int_not_equal(rondo_loop_timeout(loop), 0);

  rondo_handle *idle = started_hook(RONDO_PHASE_IDLE, log_text, "");
  assert_int_equal(rondo_loop_timeout(loop), 0);
  rondo_close(idle, NULL, NULL);
  assert_int_equal(rondo_loop_timeout(loop), 0);
  rondo_run_turn(loop, true);
  assert_int_not_equal(rondo_loop_timeout(loop), 0);

  rondo_unref(prepare);
  assert_int_equal(rondo_loop_timeout(loop), 0);
}

static void one_turn_that_began_with_pending_work_does_not_wait(void **state) {
  loop = *state;
  connection pair = connection_open(loop);
  started_hook(RONDO_PHASE_CHECK, log_phase, NULL);
  rondo_write(pair.stream, "x", 1, log_write_phase, NULL);
  rondo_run_turn(loop, true);
  assert_log("pending check");
  close(pair.peer);
}

static void write_again(void *stream, int status, size_t written) {
  (void)written;
  if (status) return;
  log_event("w");
  rondo_write(stream, "x", 1, write_again, stream);
}

static void a_chain_of_writes_gets_nine_passes_a_turn(void **state) {
  loop = *state;
  connection pair = connection_open(loop);
  rondo_write(pair.stream, "x", 1, write_again, pair.stream);
  rondo_set_immediate(loop, log_text, "immediate");
  rondo_run_turn(loop, false);
  assert_log("w w w w w w w w w immediate");
  rondo_close(pair.stream, NULL, NULL);
  rondo_run(loop);
  close(pair.peer);
}

static void hooks_and_closes_go_newest_first(void **state) {
  loop = *state;
  rondo_handle *a = started_hook(RONDO_PHASE_CHECK, log_text, "a");
  rondo_handle *b = started_hook(RONDO_PHASE_CHECK, log_text, "b");
  rondo_run_turn(loop, false);
  rondo_close(a, log_text, "a-closed");
  rondo_close(b, log_text, "b-closed");
  assert_true(rondo_loop_alive(loop));
  rondo_run(loop);
  assert_log("b a b-closed a-closed");
}

static void revive_once(void *revived) {
  log_event("before-exit");
  if (!*(bool *)revived) rondo_set_immediate(loop, log_text, "revived");
  *(bool *)revived = true;
}

static void a_before_exit_hook_may_revive_the_loop(void **state) {
  loop = *state;
  bool revived = false;
  rondo_on_exit(loop, log_text, "exit");
  assert_ok(rondo_cancel(loop, rondo_on_exit(loop, log_text, "cancelled")));
  rondo_on_before_exit(loop, revive_once, &revived);
  assert_ok(rondo_run(loop));
  assert_log("before-exit revived before-exit exit");
}

static void misuse_the_running_loop(void *unused) {
  (void)unused;
  log_event("%d %d", rondo_run(loop) == -EBUSY, rondo_loop_destroy(loop) == -EBUSY);
}

static void bad_calls_give_errors_and_leave_the_loop_usable(void **state) {
  loop = *state;
  rondo_handle *hook = started_hook(RONDO_PHASE_IDLE, log_text, "");
  assert_int_equal(rondo_run(NULL), -EINVAL);
  assert_int_equal(rondo_next_tick(loop, NULL, NULL), -EINVAL);
  assert_int_equal(rondo_set_immediate(loop, NULL, NULL), -EINVAL);
  assert_int_equal(rondo_hook_create(loop, &hook, RONDO_PHASE_POLL, log_text, NULL), -EINVAL);
  assert_int_equal(rondo_write(hook, "x", 1, NULL, NULL), -EINVAL);
  assert_ok(rondo_close(hook, NULL, NULL));
  assert_int_equal(rondo_close(hook, log_text, "twice"), -EBADF);
  assert_int_equal(rondo_loop_destroy(loop), -EBUSY);
  rondo_set_immediate(loop, misuse_the_running_loop, NULL);
  assert_ok(rondo_run(loop));
  assert_int_equal(rondo_hook_start(hook), -EBADF);
  assert_log("1 1");
}

static void options_of_other_releases_are_read_by_their_size(void **state) {
  (void)state;
  struct {
    rondo_loop_options known;
    int later;
  } newer = {.known.size = sizeof newer};
  assert_ok(rondo_loop_create(&loop, &newer.known));
  assert_ok(rondo_loop_destroy(loop));
  newer.later = 1;
  assert_int_equal(rondo_loop_create(&loop, &newer.known), -E2BIG);
  newer.known.size = 0;
  assert_int_equal(rondo_loop_create(&loop, &newer.known), -EINVAL);
}

static void close_and_make_another(void *unused, rondo_handle *handle) {
  (void)unused;
  log_event("%s", rondo_kind_name(rondo_handle_kind(handle)));
  rondo_close(handle, NULL, NULL);
  rondo_hook_create(loop, &handle, RONDO_PHASE_IDLE, log_text, "");
}

static void a_walk_visits_the_handles_that_were_open(void **state) {
  loop = *state;
  rondo_handle *wakeup;
  rondo_wakeup_create(loop, &wakeup, log_text, "");
  started_hook(RONDO_PHASE_IDLE, log_text, "");
  assert_ok(rondo_walk(loop, close_and_make_another, NULL));
  assert_log("wake-up hook");
  assert_ok(rondo_run(loop));
}

static void waiting_counts_as_idle_time_and_work_does_not(void **state) {
  loop = *state;
  rondo_set_immediate(loop, set_overdue_unreferenced_timer, NULL);
  rondo_run(loop);
  assert_int_equal(rondo_loop_idle_time(loop), 0);
  rondo_time start = rondo_clock();
  rondo_set_timeout(loop, 200, log_text, "");
  rondo_run(loop);
  assert_in_range(rondo_loop_idle_time(loop), 1, rondo_clock() - start);
  rondo_metrics metrics = {.size = sizeof metrics};
  assert_ok(rondo_loop_metrics(loop, &metrics));
  assert_int_equal(metrics.turns, 2);
  assert_int_equal(metrics.callbacks[RONDO_PHASE_TIMERS], 2);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      loop_test(a_turn_runs_the_phases_in_order),
      loop_test(the_older_order_runs_timers_first),
      loop_test(a_run_begins_with_timers_and_stop_ends_it_after_the_turn),
      loop_test(a_stop_between_runs_ends_only_the_next),
      loop_test(an_unreferenced_timer_from_the_last_immediate_fires_only_in_the_newer_order),
      virtual_loop_test(an_overdue_timer_does_not_fire_in_a_loop_that_is_not_alive),
      loop_test(poll_waits_only_when_nothing_else_is_due),
      loop_test(one_turn_that_began_with_pending_work_does_not_wait),
      loop_test(a_chain_of_writes_gets_nine_passes_a_turn),
      loop_test(hooks_and_closes_go_newest_first),
      loop_test(a_before_exit_hook_may_revive_the_loop),
      loop_test(bad_calls_give_errors_and_leave_the_loop_usable),
      loop_test(options_of_other_releases_are_read_by_their_size),
      loop_test(a_walk_visits_the_handles_that_were_open),
      virtual_loop_test(waiting_counts_as_idle_time_and_work_does_not),
      loop_test(waiting_counts_as_idle_time_and_work_does_not),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
