/* Wake-ups, and loops that meet other threads. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "support/connection.h"
#include "support/loop_fixture.h"

enum { ROUNDS = 5000 };

typedef struct player {
  rondo_loop *loop;
  rondo_handle *wakeup;
  struct player *other;
  int *ball; /* not atomic: a wake-up must order the two threads' writes */
} player;

static void on_thread(void *(*fn)(void *), void *context) {
  pthread_t thread;
  assert_ok(pthread_create(&thread, NULL, fn, context));
  pthread_join(thread, NULL);
}

static void *run_loop(void *loop) {
  rondo_run(loop);
  return NULL;
}

static void hit(void *context) {
  player *self = context;
  int count = ++*self->ball;
  if (count < ROUNDS) rondo_wakeup_send(self->other->wakeup);
  if (count >= ROUNDS - 1) rondo_close(self->wakeup, NULL, NULL);
}

static void no_wake_up_is_lost_between_two_loops(void **state) {
  int ball = 0;
  player players[2] = {{*state, NULL, &players[1], &ball}, {NULL, NULL, &players[0], &ball}};
  assert_ok(rondo_loop_create(&players[1].loop, NULL));
  for (int i = 0; i < 2; i++)
    assert_ok(rondo_wakeup_create(players[i].loop, &players[i].wakeup, hit, &players[i]));
  pthread_t thread;
  assert_ok(pthread_create(&thread, NULL, run_loop, players[1].loop));
  rondo_wakeup_send(players[0].wakeup);
  rondo_run(players[0].loop);
  pthread_join(thread, NULL);
  assert_int_equal(ball, ROUNDS);
  assert_ok(rondo_loop_destroy(players[1].loop));
}

static rondo_handle *from_handler;

static void send_from_handler(int signal) {
  (void)signal;
  rondo_wakeup_send(from_handler);
}

static void sends_share_a_callback_and_work_from_a_signal_handler(void **state) {
  assert_ok(rondo_wakeup_create(*state, &from_handler, log_text, "woken"));
  signal(SIGUSR1, send_from_handler);
  raise(SIGUSR1);
  raise(SIGUSR1);
  rondo_run_turn(*state, true);
  rondo_run_turn(*state, false);
  assert_log("woken");
}

static void *intrude(void *loop) {
  log_event("%d %d %d", rondo_set_immediate(loop, log_text, "") == -EPERM,
            rondo_run(loop) == -EPERM, rondo_loop_destroy(loop) == -EPERM);
  return NULL;
}

static void let_another_thread_try(void *loop) { on_thread(intrude, loop); }

static void use_from_a_second_thread_is_reported(void **state) {
  rondo_set_immediate(*state, let_another_thread_try, *state);
  rondo_run(*state);
  assert_log("1 1 1");
}

static void log_and_stop(void *loop, rondo_handle *stream, const char *data, ssize_t size) {
  (void)stream;
  log_event("%.*s", (int)size, data);
  rondo_stop(loop);
}

static void a_loop_may_change_threads_between_runs(void **state) {
  connection pair = connection_open(*state);
  for (int i = 0; i < 6; i++) {
    connection_make_busy(&pair);
    rondo_read_start(pair.stream, log_and_stop, *state);
    assert_int_equal(write(pair.peer, "a", 1), 1);
    on_thread(run_loop, *state);
    assert_int_equal(write(pair.peer, "b", 1), 1);
    rondo_run(*state);
    assert_log("a b");
  }
  close(pair.peer);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      loop_test(no_wake_up_is_lost_between_two_loops),
      loop_test(sends_share_a_callback_and_work_from_a_signal_handler),
      loop_test(use_from_a_second_thread_is_reported),
      loop_test(a_loop_may_change_threads_between_runs),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
