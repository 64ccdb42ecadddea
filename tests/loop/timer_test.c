#include <errno.h>
#include <rondo/private/layer.h>
#include <stdlib.h>

#include "support/loop_fixture.h"
#include "support/seeded.h"

static rondo_loop *loop;
static rondo_id id;

static void assert_not_before(void *deadline) {
  assert_true(rondo_clock() >= *(rondo_time *)deadline);
  *(rondo_time *)deadline = 0;
}

static void a_timer_is_never_early(void **state) {
  loop = *state;
  static rondo_time deadlines[2000];
  uint64_t seed = 1;
  for (size_t i = 0; i < 2000; i++) {
    rondo_time delay = seeded_below(&seed, 30 * RONDO_MILLISECOND);
    deadlines[i] = rondo_clock() + delay;
    rondo_set_timer(loop, delay, 0, assert_not_before, &deadlines[i]);
  }
  rondo_run(loop);
  for (size_t i = 0; i < 2000; i++) assert_int_equal(deadlines[i], 0);
}

static void assert_on_time(void *deadline) {
  rondo_time due = *(rondo_time *)deadline;
  assert_in_range(rondo_clock(), due, due + RONDO_MILLISECOND / 10);
  *(rondo_time *)deadline = 0;
}

/* From a microsecond to a year, so that timers come down through every level of the wheel. */
static void timers_of_any_length_fire_on_time(void **state) {
  loop = *state;
  static rondo_time deadlines[500];
  uint64_t seed = 2;
  for (size_t i = 0; i < 500; i++) {
    rondo_time delay = (1024 + seeded_below(&seed, 1024)) << i % 45;
    deadlines[i] = rondo_clock() + delay;
    rondo_set_timer(loop, delay, 0, assert_on_time, &deadlines[i]);
  }
  rondo_run(loop);
  for (size_t i = 0; i < 500; i++) assert_int_equal(deadlines[i], 0);
}

static void a_delay_below_one_millisecond_is_one(void **state) {
  loop = *state;
  rondo_time deadline = rondo_clock() + RONDO_MILLISECOND;
  rondo_set_timeout(loop, 1, log_text, "one");
  rondo_set_timeout(loop, 0, log_text, "zero");
  rondo_set_timeout(loop, -5, assert_not_before, &deadline);
  rondo_run(loop);
  assert_log("one zero");
}

static void a_huge_delay_does_not_wrap_around(void **state) {
  loop = *state;
  rondo_set_ref(loop, rondo_set_timeout(loop, INT64_MAX, log_text, "never"), false);
  rondo_set_ref(loop, rondo_set_timer(loop, RONDO_NEVER - 1, 0, log_text, "never"), false);
  rondo_set_timeout(loop, 1, log_text, "soon");
  rondo_run(loop);
  assert_log("soon");
}

static void timers_due_together_fire_in_the_order_of_their_last_start(void **state) {
  loop = *state;
  char *names[] = {"a", "b", "c"};
  rondo_timer *timers[3];
  rondo_time deadline = rondo_clock() + 5 * RONDO_MILLISECOND;
  for (int i = 0; i < 3; i++) {
    rondo_timer_init(timers[i] = malloc(rondo_timer_size()), log_text, names[i]);
    assert_ok(rondo_timer_start(loop, timers[i], deadline));
  }
  assert_ok(rondo_timer_start(loop, timers[0], deadline));
  rondo_run(loop);
  assert_log("b c a");
  for (int i = 0; i < 3; i++) free(timers[i]);
}

enum { CROWD = 3000 };
static size_t restarted[CROWD], fired;

static void assert_next_in_line(void *number) { assert_int_equal(*(size_t *)number, fired++); }

static void restarts_in_a_crowd_of_timers_keep_their_order(void **state) {
  loop = *state;
  size_t size = rondo_timer_size();
  char *timers = calloc(CROWD, size);
  rondo_time deadline = rondo_clock() + 20 * RONDO_MILLISECOND;
  for (size_t i = 0; i < CROWD; i++) {
    rondo_timer_init((rondo_timer *)(timers + i * size), assert_next_in_line, &restarted[i]);
    rondo_timer_start(loop, (rondo_timer *)(timers + i * size),
                      deadline - i % 15 * RONDO_MILLISECOND);
  }
  for (size_t line = 0; line < CROWD; line++) {
    size_t i = line * 7 % CROWD;
    restarted[i] = line;
    rondo_timer_start(loop, (rondo_timer *)(timers + i * size), deadline);
  }
  rondo_run(loop);
  assert_int_equal(fired, CROWD);
  free(timers);
}

static void restarts_by_id_in_a_crowd_mix_with_cancels_and_starts(void **state) {
  loop = *state;
  static rondo_id ids[CROWD];
  size_t line = fired = 0;
  for (size_t i = 0; i < CROWD; i++)
    ids[i] = rondo_set_timeout(loop, 20, assert_next_in_line, &restarted[i]);
  for (size_t step = 0; step < CROWD; step++) {
    size_t i = step * 7 % CROWD;
    assert_ok(rondo_restart(loop, ids[i]));
    if (step % 50 < 2) {
      assert_ok(rondo_cancel(loop, ids[i]));
      assert_int_equal(rondo_restart(loop, ids[i]), -ENOENT);
    }
    if (step % 50 == 1) rondo_set_timeout(loop, 20, assert_next_in_line, &restarted[i]);
    if (step % 50) restarted[i] = line++;
  }
  rondo_run(loop);
  assert_int_equal(fired, line);
}

static void beat(void *beats) {
  log_event("beat");
  if (++*(int *)beats == 3) assert_ok(rondo_cancel(loop, id));
}

static void an_interval_repeats_until_it_cancels_itself(void **state) {
  loop = *state;
  int beats = 0;
  id = rondo_set_interval(loop, 1, beat, &beats);
  rondo_run(loop);
  assert_log("beat beat beat");
}

static void cancel_id(void *unused) {
  (void)unused;
  assert_ok(rondo_cancel(loop, id));
}

static void count_beat(void *beats) { ++*(int *)beats; }

static void an_interval_keeps_its_pace_for_an_hour(void **state) {
  loop = *state;
  int beats = 0;
  id = rondo_set_interval(loop, 1000, count_beat, &beats);
  rondo_set_timeout(loop, 3600500, cancel_id, NULL);
  rondo_run(loop);
  assert_int_equal(beats, 3600);
}

static void a_due_callback_that_is_cancelled_does_not_run(void **state) {
  loop = *state;
  rondo_set_timeout(loop, 1, cancel_id, NULL);
  id = rondo_set_timeout(loop, 1, log_text, "timer");
  rondo_run(loop);
  rondo_set_immediate(loop, cancel_id, NULL);
  id = rondo_set_immediate(loop, log_text, "immediate");
  rondo_run(loop);
  assert_log("");
}

static void a_finished_id_does_not_reach_its_successor(void **state) {
  loop = *state;
  rondo_id finished = rondo_set_timeout(loop, 1, log_text, "first");
  rondo_run(loop);
  rondo_set_timeout(loop, 1, log_text, "second");
  assert_int_equal(rondo_cancel(loop, finished), -ENOENT);
  assert_int_equal(rondo_restart(loop, finished), -ENOENT);
  assert_int_equal(rondo_cancel(loop, -EINVAL), -ENOENT);
  assert_int_equal(rondo_cancel(loop, INT64_MAX), -ENOENT);
  rondo_run(loop);
  assert_log("first second");
}

static void a_restart_counts_the_delay_again(void **state) {
  loop = *state;
  rondo_time deadline;
  id = rondo_set_timeout(loop, 5000, assert_on_time, &deadline);
  assert_ok(rondo_virtual_sleep(3 * RONDO_SECOND, false));
  deadline = rondo_clock() + 5 * RONDO_SECOND;
  assert_ok(rondo_restart(loop, id));
  rondo_run(loop);
  assert_int_equal(deadline, 0);
}

static void restart_twice(void *count) {
  log_event("timer");
  if (++*(int *)count < 3) assert_ok(rondo_restart(loop, id));
}

static void a_timeout_may_restart_itself(void **state) {
  loop = *state;
  int count = 0;
  id = rondo_set_timeout(loop, 1, restart_twice, &count);
  rondo_run(loop);
  assert_log("timer timer timer");
}

static void start_in_the_past(void *timer) {
  log_event("timer");
  assert_ok(rondo_timer_start(loop, timer, 0));
}

static void a_timer_that_restarts_itself_at_once_waits_for_the_next_turn(void **state) {
  loop = *state;
  rondo_timer *timer = malloc(rondo_timer_size());
  rondo_timer_init(timer, start_in_the_past, timer);
  rondo_timer_start(loop, timer, 0);
  for (int turn = 0; turn < 3; turn++) {
    rondo_run_turn(loop, true);
    assert_log("timer");
  }
  assert_ok(rondo_timer_close(loop, timer, free));
  assert_int_equal(rondo_timer_start(loop, timer, 0), -EBADF);
  assert_ok(rondo_run(loop));
}

static void one_turn_waits_for_a_timer_among_many(void **state) {
  loop = *state;
  for (int i = 0; i < 100; i++) rondo_set_timeout(loop, 150, log_text, "timer");
  rondo_run_turn(loop, true);
  assert_memory_equal(log_contents(), "timer", 5);
}

static void queue_another(void *unused) {
  (void)unused;
  log_event("first");
  rondo_set_immediate(loop, log_text, "second");
}

static void an_immediate_from_the_check_phase_waits_for_the_next_turn(void **state) {
  loop = *state;
  rondo_set_immediate(loop, queue_another, NULL);
  assert_int_equal(rondo_run_turn(loop, true), 1);
  assert_log("first");
  assert_ok(rondo_run_turn(loop, true));
  assert_log("second");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      virtual_loop_test(a_timer_is_never_early),
      virtual_loop_test(a_delay_below_one_millisecond_is_one),
      virtual_loop_test(a_huge_delay_does_not_wrap_around),
      virtual_loop_test(timers_due_together_fire_in_the_order_of_their_last_start),
      virtual_loop_test(restarts_in_a_crowd_of_timers_keep_their_order),
      virtual_loop_test(restarts_by_id_in_a_crowd_mix_with_cancels_and_starts),
      virtual_loop_test(an_interval_repeats_until_it_cancels_itself),
      virtual_loop_test(a_due_callback_that_is_cancelled_does_not_run),
      virtual_loop_test(a_finished_id_does_not_reach_its_successor),
      virtual_loop_test(a_restart_counts_the_delay_again),
      virtual_loop_test(a_timeout_may_restart_itself),
      virtual_loop_test(a_timer_that_restarts_itself_at_once_waits_for_the_next_turn),
      virtual_loop_test(one_turn_waits_for_a_timer_among_many),
      virtual_loop_test(an_immediate_from_the_check_phase_waits_for_the_next_turn),
      virtual_loop_test(timers_of_any_length_fire_on_time),
      virtual_loop_test(an_interval_keeps_its_pace_for_an_hour),
      /* These depend on how the real clock is read, or on how long a back end waits. */
      loop_test(a_timer_is_never_early),
      loop_test(restarts_by_id_in_a_crowd_mix_with_cancels_and_starts),
      loop_test(a_delay_below_one_millisecond_is_one),
      loop_test(one_turn_waits_for_a_timer_among_many),
      loop_test(a_huge_delay_does_not_wrap_around),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
