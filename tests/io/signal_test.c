#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "support/child.h"
#include "support/loop_fixture.h"

static void log_signal(void *name, int signal) {
  log_event("%s:%s", (const char *)name, signal == SIGUSR1 ? "1" : "2");
}

static void count_signal(void *count, int signal) {
  (void)signal;
  ++*(int *)count;
}

static rondo_handle *wait_for(rondo_loop *loop, int signal, unsigned flags, rondo_signal_fn fn,
                              void *context) {
  rondo_handle *handle;
  assert_ok(rondo_signal_create(loop, &handle, fn, context));
  assert_ok(rondo_signal_start(handle, signal, flags));
  return handle;
}

static void every_handle_hears_every_signal_in_order(void **state) {
  wait_for(*state, SIGUSR1, 0, log_signal, "a");
  wait_for(*state, SIGUSR2, 0, log_signal, "b");
  wait_for(*state, SIGUSR1, 0, log_signal, "c");
  raise(SIGUSR2);
  raise(SIGUSR1);
  raise(SIGUSR2);
  assert_log("");
  assert_int_equal(rondo_run_turn(*state, true), 1);
  assert_log("b:2 a:1 c:1 b:2");
}

static void a_handle_hears_only_what_came_while_it_was_started(void **state) {
  wait_for(*state, SIGUSR1, 0, log_signal, "early");
  rondo_handle *stopped = wait_for(*state, SIGUSR1, 0, log_signal, "stopped");
  raise(SIGUSR1);
  wait_for(*state, SIGUSR1, 0, log_signal, "late");
  assert_ok(rondo_signal_stop(stopped));
  rondo_run_turn(*state, true);
  assert_log("early:1");
}

static void close_other(void *other, int signal) {
  (void)signal;
  log_event("closer");
  rondo_close(*(rondo_handle **)other, log_text, "closed");
}

static void a_callback_may_close_a_handle_that_is_due(void **state) {
  rondo_handle *other;
  wait_for(*state, SIGUSR1, RONDO_SIGNAL_ONCE, close_other, &other);
  other = wait_for(*state, SIGUSR1, 0, log_signal, "other");
  raise(SIGUSR1);
  assert_ok(rondo_run(*state));
  assert_log("closer closed");
}

static void log_ready(void *name, unsigned events) {
  (void)events;
  log_text(name);
}

static void signals_come_last_in_a_poll(void **state) {
  int ends[2];
  assert_ok(pipe(ends));
  wait_for(*state, SIGUSR1, 0, log_signal, "signal");
  rondo_handle *watch;
  assert_ok(rondo_watch_create(*state, &watch, ends[0], log_ready, "descriptor"));
  assert_ok(rondo_watch_set(watch, RONDO_READABLE));
  rondo_run_turn(*state, false);
  raise(SIGUSR1);
  assert_int_equal(write(ends[1], "x", 1), 1);
  rondo_run_turn(*state, true);
  assert_log("descriptor signal:1");
  rondo_close(watch, NULL, NULL);
  close(ends[0]);
  close(ends[1]);
  rondo_run_turn(*state, false);
}

static void more_signals_than_a_pipe_holds_all_arrive(void **state) {
  enum { STORM = 70000 };
  int storm = 0, last = 0;
  wait_for(*state, SIGUSR1, 0, count_signal, &storm);
  wait_for(*state, SIGUSR2, 0, count_signal, &last);
  for (int i = 0; i < STORM; i++) raise(SIGUSR1);
  raise(SIGUSR2);
  while (storm < STORM || !last) rondo_run_turn(*state, true);
  rondo_run_turn(*state, false);
  assert_int_equal(storm, STORM);
  assert_int_equal(last, 1);
}

static void raise_twice_at_a_once_handle(void *context) {
  (void)context;
  rondo_loop *loop;
  assert_ok(rondo_loop_create(&loop, NULL));
  wait_for(loop, SIGUSR1, RONDO_SIGNAL_ONCE, log_signal, "once");
  rondo_signal_stop(wait_for(loop, SIGUSR1, 0, log_signal, "lasting"));
  raise(SIGUSR1);
  assert_int_equal(write(STDOUT_FILENO, "survived", 8), 8);
  raise(SIGUSR1);
}

static void a_second_signal_has_its_default_effect_after_once(void **state) {
  (void)state;
  child_result result = run_in_child(raise_twice_at_a_once_handle, NULL);
  assert_int_equal(result.status, 128 + SIGUSR1);
  assert_non_null(strstr(result.output, "survived"));
}

static void the_last_stop_puts_the_disposition_back(void **state) {
  signal(SIGUSR2, SIG_IGN);
  rondo_handle *first = wait_for(*state, SIGUSR2, RONDO_SIGNAL_ONCE, log_signal, "first");
  rondo_handle *second = wait_for(*state, SIGUSR2, 0, log_signal, "second");
  assert_ok(rondo_signal_stop(second));
  assert_ok(rondo_signal_start(first, SIGUSR2, 0));
  assert_ok(rondo_signal_stop(first));
  assert_ptr_equal(signal(SIGUSR2, SIG_DFL), SIG_IGN);
}

static void uncatchable_signals_are_refused(void **state) {
  rondo_handle *handle = wait_for(*state, SIGUSR1, 0, log_signal, "never");
  const int refused[] = {SIGKILL, SIGSTOP, 0, -1, NSIG, 100000};
  for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
    assert_int_equal(rondo_signal_start(handle, refused[i], 0), -EINVAL);
  assert_false(rondo_loop_alive(*state));
}

static int lowest_free_descriptor(void) {
  int fd = dup(STDERR_FILENO);
  close(fd);
  return fd;
}

static void a_handle_takes_no_descriptor_until_it_starts(void **state) {
  int before = lowest_free_descriptor();
  rondo_handle *handle;
  assert_ok(rondo_signal_create(*state, &handle, log_signal, "unused"));
  assert_int_equal(lowest_free_descriptor(), before);
}

typedef struct listener {
  pthread_t thread;
  pthread_barrier_t *started;
  int heard;
} listener;

static void *listen_on_own_loop(void *argument) {
  listener *self = argument;
  rondo_loop *loop;
  assert_ok(rondo_loop_create(&loop, NULL));
  wait_for(loop, SIGUSR1, RONDO_SIGNAL_ONCE, count_signal, &self->heard);
  pthread_barrier_wait(self->started);
  assert_ok(rondo_run(loop));
  assert_ok(rondo_loop_destroy(loop));
  return NULL;
}

static void loops_on_other_threads_hear_the_same_signal(void **state) {
  (void)state;
  enum { THREADS = 4 };
  pthread_barrier_t started;
  pthread_barrier_init(&started, NULL, THREADS + 1);
  listener listeners[THREADS] = {0};
  for (listener *each = listeners; each < listeners + THREADS; each++) {
    each->started = &started;
    assert_int_equal(pthread_create(&each->thread, NULL, listen_on_own_loop, each), 0);
  }
  pthread_barrier_wait(&started);
  raise(SIGUSR1);
  for (listener *each = listeners; each < listeners + THREADS; each++) {
    pthread_join(each->thread, NULL);
    assert_int_equal(each->heard, 1);
  }
}

static void raise_and_revive(void *loop) {
  raise(SIGUSR2);
  assert_ok(rondo_loop_revive(loop));
  rondo_run_turn(loop, true);
  assert_log("two:2");
}

static void parent_and_child_of_a_fork_each_hear_their_own(void **state) {
  wait_for(*state, SIGUSR1, 0, log_signal, "one");
  wait_for(*state, SIGUSR2, 0, log_signal, "two");
  rondo_run_turn(*state, false);
  raise(SIGUSR1);
  assert_child_passes(raise_and_revive, *state);
  rondo_run_turn(*state, true);
  assert_log("one:1");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      loop_test(every_handle_hears_every_signal_in_order),
      loop_test(a_handle_hears_only_what_came_while_it_was_started),
      loop_test(a_callback_may_close_a_handle_that_is_due),
      loop_test(signals_come_last_in_a_poll),
      loop_test(more_signals_than_a_pipe_holds_all_arrive),
      loop_test(a_second_signal_has_its_default_effect_after_once),
      loop_test(the_last_stop_puts_the_disposition_back),
      loop_test(uncatchable_signals_are_refused),
      loop_test(a_handle_takes_no_descriptor_until_it_starts),
      loop_test(loops_on_other_threads_hear_the_same_signal),
      loop_test(parent_and_child_of_a_fork_each_hear_their_own),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
