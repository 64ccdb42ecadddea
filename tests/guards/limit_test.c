#include "support/loop_fixture.h"

typedef int (*queue_fn)(rondo_loop *, rondo_fn, void *);

typedef struct chain {
  rondo_loop *loop;
  queue_fn queue;
  int longest_run, run;
  uint64_t turn;
  bool stopped;
} chain;

static uint64_t turn_of(rondo_loop *loop) {
  rondo_metrics metrics = {.size = sizeof metrics};
  assert_ok(rondo_loop_metrics(loop, &metrics));
  return metrics.turns;
}

static void link_again(void *context) {
  chain *it = context;
  it->run = turn_of(it->loop) == it->turn ? it->run + 1 : 1;
  it->turn = turn_of(it->loop);
  if (it->run > it->longest_run) it->longest_run = it->run;
  if (!it->stopped) assert_ok(it->queue(it->loop, link_again, it));
}

static void stop_chain(void *it) { ((chain *)it)->stopped = true; }

static void assert_timer_ends_chain(rondo_loop *loop, queue_fn queue, int limit) {
  chain it = {.loop = loop, .queue = queue};
  assert_ok(queue(loop, link_again, &it));
  rondo_set_timeout(loop, 2, stop_chain, &it);
  assert_ok(rondo_run(loop));
  assert_true(it.stopped);
  assert_int_equal(it.longest_run, limit);
}

static void a_timer_gets_through_an_endless_chain_of_ticks(void **state) {
  assert_ok(rondo_set_queue_limits(*state, 7, 0));
  assert_timer_ends_chain(*state, rondo_next_tick, 7);
}

static void a_timer_gets_through_an_endless_chain_of_microtasks(void **state) {
  assert_ok(rondo_set_queue_limits(*state, 0, 5));
  assert_timer_ends_chain(*state, rondo_queue_microtask, 5);
}

static void the_limits_hold_with_a_checkpoint_per_phase(void **state) {
  (void)state;
  rondo_loop *loop;
  rondo_loop_options options = {.size = sizeof options, .flags = RONDO_LOOP_CHECKPOINT_PER_PHASE};
  assert_ok(rondo_loop_create(&loop, &options));
  assert_ok(rondo_set_queue_limits(loop, 3, 3));
  assert_timer_ends_chain(loop, rondo_next_tick, 3);
  assert_ok(rondo_loop_destroy(loop));
}

static void queue_five_ticks(void *loop) {
  static char *const names[] = {"1", "2", "3", "4", "5"};
  for (int i = 0; i < 5; i++) assert_ok(rondo_next_tick(loop, log_text, names[i]));
}

static void held_ticks_keep_their_order_and_the_loop_alive(void **state) {
  rondo_loop *loop = *state;
  assert_ok(rondo_set_queue_limits(loop, 2, 0));
  queue_five_ticks(loop);
  assert_ok(rondo_queue_microtask(loop, log_text, "microtask"));
  rondo_set_immediate(loop, log_text, "immediate");
  assert_int_equal(rondo_run_turn(loop, true), 1);
  assert_log("1 2 microtask immediate 3 4");
  assert_int_equal(rondo_run_turn(loop, true), 0);
  assert_log("5");
}

static void lifting_the_limit_lets_the_rest_run(void **state) {
  rondo_loop *loop = *state;
  assert_ok(rondo_set_queue_limits(loop, 1, 0));
  queue_five_ticks(loop);
  assert_int_equal(rondo_run_turn(loop, true), 1);
  assert_log("1 2");
  assert_ok(rondo_set_queue_limits(loop, 0, 0));
  assert_int_equal(rondo_run_turn(loop, true), 0);
  assert_log("3 4 5");
}

static void no_tick_of_an_exit_hook_is_lost(void **state) {
  assert_ok(rondo_set_queue_limits(*state, 1, 1));
  rondo_on_exit(*state, queue_five_ticks, *state);
  assert_ok(rondo_run(*state));
  assert_log("1 2 3 4 5");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      virtual_loop_test(a_timer_gets_through_an_endless_chain_of_ticks),
      virtual_loop_test(a_timer_gets_through_an_endless_chain_of_microtasks),
      virtual_loop_test(the_limits_hold_with_a_checkpoint_per_phase),
      loop_test(held_ticks_keep_their_order_and_the_loop_alive),
      loop_test(lifting_the_limit_lets_the_rest_run),
      loop_test(no_tick_of_an_exit_hook_is_lost),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
