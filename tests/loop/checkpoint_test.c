#include "support/loop_fixture.h"

static rondo_loop *loop;

static void queue_both(void *name) {
  log_text(name);
  rondo_queue_microtask(loop, log_text, "microtask");
  rondo_next_tick(loop, log_text, "tick");
}

static void both_queues_drain_after_every_callback(void **state) {
  loop = *state;
  rondo_set_immediate(loop, queue_both, "a");
  rondo_set_immediate(loop, queue_both, "b");
  queue_both("main");
  rondo_run(loop);
  assert_log("main tick microtask a tick microtask b tick microtask");
}

static void an_option_drains_them_once_per_phase(void **state) {
  (void)state;
  rondo_loop_options options = {.size = sizeof options, .flags = RONDO_LOOP_CHECKPOINT_PER_PHASE};
  assert_ok(rondo_loop_create(&loop, &options));
  rondo_set_immediate(loop, queue_both, "a");
  rondo_set_immediate(loop, queue_both, "b");
  rondo_run(loop);
  assert_log("a b tick tick microtask microtask");
  assert_ok(rondo_loop_destroy(loop));
}

static void a_tick_from_a_microtask_waits_for_all_microtasks(void **state) {
  loop = *state;
  rondo_queue_microtask(loop, queue_both, "first");
  rondo_queue_microtask(loop, log_text, "second");
  rondo_run(loop);
  assert_log("first second microtask tick");
}

static void drain_engine(void *jobs) {
  for (; *(int *)jobs; --*(int *)jobs) queue_both("job");
}

static void add_job(void *jobs) {
  ++*(int *)jobs;
  queue_both("immediate");
}

static void an_engine_drains_its_jobs_after_the_microtasks(void **state) {
  loop = *state;
  int jobs = 0;
  rondo_set_checkpoint_hook(loop, drain_engine, &jobs);
  rondo_set_immediate(loop, add_job, &jobs);
  rondo_set_immediate(loop, log_text, "next");
  rondo_run(loop);
  assert_log("immediate tick microtask job tick microtask next");
}

enum { TICKS = 100000 };
static char numbers[TICKS];
static size_t queued, ran;

/* Each tick queues two, so the queue wraps around and grows while it is being drained. */
static void multiply(void *number) {
  assert_ptr_equal(number, &numbers[ran++]);
  for (int i = 0; i < 2 && queued < TICKS; i++) rondo_next_tick(loop, multiply, &numbers[queued++]);
}

static void a_growing_queue_keeps_its_order(void **state) {
  loop = *state;
  rondo_next_tick(loop, multiply, &numbers[queued++]);
  rondo_run(loop);
  assert_int_equal(ran, TICKS);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      loop_test(both_queues_drain_after_every_callback),
      loop_test(an_option_drains_them_once_per_phase),
      loop_test(a_tick_from_a_microtask_waits_for_all_microtasks),
      loop_test(an_engine_drains_its_jobs_after_the_microtasks),
      loop_test(a_growing_queue_keeps_its_order),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
