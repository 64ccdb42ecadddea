/* Searches, replays and virtual time within the process. */
#include <errno.h>
#include <rondo/private/tools.h>
#include <stdlib.h>
#include <string.h>

#include "support/event_log.h"

static rondo_loop *new_loop(unsigned flags) {
  rondo_loop *loop = NULL;
  assert_ok(rondo_loop_create(
      &loop, &(rondo_loop_options){.size = sizeof(rondo_loop_options), .flags = flags}));
  return loop;
}

static void finish(rondo_loop *loop) {
  assert_ok(rondo_run(loop));
  rondo_loop_destroy(loop);
}

static void do_nothing(void *context) { (void)context; }

static void log_done(void *name, int status) {
  assert_ok(status);
  log_text(name);
}

/* Fails if the last of three jobs ends after a timer of so many milliseconds. */
static int jobs_against_timer(void *milliseconds) {
  log_clear();
  rondo_loop *loop = new_loop(0);
  rondo_queue_work(loop, do_nothing, log_done, "a");
  rondo_queue_work(loop, do_nothing, log_done, "b");
  rondo_queue_work(loop, do_nothing, log_done, "c");
  rondo_set_timeout(loop, *(int *)milliseconds, log_text, "timer");
  finish(loop);
  return strchr(log_contents(), 'c') > strstr(log_contents(), "timer");
}

static void a_failure_is_shrunk_to_its_cause_and_replays(void **state) {
  (void)state;
  static rondo_schedule failing;
  assert_int_equal(rondo_explore(NULL, jobs_against_timer, &(int){5}, &failing), 1);
  assert_int_equal(failing.strategy, RONDO_STRATEGY_USUAL);
  assert_int_equal(failing.decision_count, 1);
  for (int i = 0; i < 100; i++) {
    assert_int_equal(rondo_replay(&failing, jobs_against_timer, &(int){5}), 1);
    assert_log("a b timer c");
  }
  assert_int_equal(rondo_replay(NULL, jobs_against_timer, &(int){5}), 0);
  assert_log("a b c timer");
  assert_false(rondo_in_world());
}

static void an_honest_timeout_does_not_fire(void **state) {
  (void)state;
  assert_int_equal(rondo_explore(NULL, jobs_against_timer, &(int){50}, NULL), 0);
  rondo_search_options patient = {.size = sizeof patient, .max_delay = 60 * RONDO_MILLISECOND};
  assert_int_equal(rondo_explore(&patient, jobs_against_timer, &(int){50}, NULL), 1);
}

static void queue_all(void *loop, int status) {
  assert_ok(status);
  rondo_set_timeout(loop, 1, log_text, "timer-1");
  rondo_set_timeout(loop, 1, log_text, "timer-2");
  rondo_set_immediate(loop, log_text, "immediate-1");
  rondo_set_immediate(loop, log_text, "immediate-2");
  rondo_queue_microtask(loop, log_text, "microtask");
  rondo_next_tick(loop, log_text, "tick");
}

static int fixed_order(void *context) {
  (void)context;
  log_clear();
  rondo_loop *loop = new_loop(0);
  rondo_queue_work(loop, do_nothing, queue_all, loop);
  finish(loop);
  return strcmp(log_contents(), "tick microtask immediate-1 immediate-2 timer-1 timer-2") != 0;
}

static void the_loops_own_queues_keep_their_order(void **state) {
  (void)state;
  assert_int_equal(rondo_explore(NULL, fixed_order, NULL, NULL), 0);
}

static void a_search_driven_by_hand_tries_every_order(void **state) {
  (void)state;
  const char *sanitizer = getenv("RONDO_SANITIZE");
  if (sanitizer && *sanitizer) skip(); /* It takes too many runs. */
  static rondo_schedule schedule;
  enum { ORDERS = 24, RUNS = 5000 };
  char seen[ORDERS][sizeof "a b c timer"] = {0};
  rondo_search *search = NULL;
  assert_ok(rondo_search_create(
      &search, &(rondo_search_options){.size = sizeof(rondo_search_options), .runs = RUNS}));
  for (int run; (run = rondo_search_next(search, &schedule)) != -ENOENT;) {
    rondo_world *world = NULL;
    assert_ok(rondo_world_create(&world, NULL, &schedule, 0));
    assert_ok(rondo_world_enter(world));
    assert_int_equal(rondo_world_enter(world), -EBUSY);
    jobs_against_timer(&(int){5});
    assert_ok(rondo_search_report(search, run, world));
    assert_int_equal(rondo_search_report(search, run, world), -EALREADY);
    rondo_world_destroy(world);
    size_t at = 0;
    while (*seen[at] && strcmp(seen[at], log_contents()) != 0) at++;
    memcpy(seen[at], log_contents(), sizeof seen[at]);
  }
  assert_true(*seen[ORDERS - 1]);
  assert_true(rondo_search_complete(search));
  rondo_search_destroy(search);
}

static void log_hours(void *began) {
  log_event("%d", (int)((rondo_clock() - *(rondo_time *)began) / (3600 * RONDO_SECOND)));
}

static void a_loop_on_virtual_time_jumps_to_its_timers(void **state) {
  (void)state;
  log_clear();
  rondo_loop *loop = new_loop(RONDO_LOOP_VIRTUAL_TIME);
  rondo_time began = rondo_clock();
  rondo_set_timeout(loop, 24 * 3600 * 1000, log_hours, &began);
  rondo_set_timeout(loop, 3600 * 1000, log_hours, &began);
  rondo_queue_work(loop, do_nothing, log_done, "job");
  finish(loop);
  assert_log("job 1 24");
  assert_false(rondo_in_world());
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_failure_is_shrunk_to_its_cause_and_replays),
      cmocka_unit_test(an_honest_timeout_does_not_fire),
      cmocka_unit_test(the_loops_own_queues_keep_their_order),
      cmocka_unit_test(a_search_driven_by_hand_tries_every_order),
      cmocka_unit_test(a_loop_on_virtual_time_jumps_to_its_timers),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
