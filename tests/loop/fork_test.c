#include <errno.h>
#include <semaphore.h>
#include <unistd.h>

#include "support/child.h"
#include "support/connection.h"
#include "support/loop_fixture.h"

static connection pair;
static sem_t gate;

static void log_read(void *done, rondo_handle *stream, const char *data, ssize_t size) {
  (void)stream;
  log_event("%.*s", (int)size, data);
  *(int *)done = 1;
}

static void pass_a_word(rondo_loop *loop, const char *word) {
  int done = 0;
  assert_ok(rondo_read_start(pair.stream, log_read, &done));
  assert_int_equal(write(pair.peer, word, 5), 5);
  run_until(loop, &done);
  assert_log(word);
}

static void revive_and_use(void *loop) {
  assert_int_equal(rondo_run(loop), -ECHILD);
  assert_int_equal(rondo_close(pair.stream, NULL, NULL), -ECHILD);
  assert_ok(rondo_loop_revive(loop));
  pass_a_word(loop, "child");
  assert_ok(rondo_loop_destroy(loop));
}

static void a_child_must_revive_the_loop_and_leaves_its_parent_alone(void **state) {
  pair = connection_open(*state);
  connection_make_busy(&pair);
  assert_child_passes(revive_and_use, *state);
  pass_a_word(*state, "still");
  close(pair.peer);
}

static void wait_at_gate(void *unused) {
  (void)unused;
  sem_wait(&gate);
}

static void log_status(void *unused, int status) {
  (void)unused;
  log_event(status == -ECANCELED ? "cancelled" : "done");
}

static void finish_the_parents_jobs(void *loop) {
  assert_ok(rondo_loop_revive(loop));
  assert_ok(rondo_run(loop));
  assert_log("cancelled cancelled cancelled cancelled cancelled cancelled");
#ifndef __SANITIZE_THREAD__ /* TSan does not let the child of a threaded process start threads. */
  rondo_queue_work(loop, log_text, log_status, "work");
  assert_ok(rondo_run(loop));
  assert_log("work done");
#endif
  _exit(0);
}

static void jobs_in_the_pool_are_cancelled_in_the_child_only(void **state) {
  skip_if_emulated("new threads after a fork");
  sem_init(&gate, 0, 0);
  for (int i = 0; i < 6; i++) rondo_queue_work(*state, wait_at_gate, log_status, NULL);
  assert_child_passes(finish_the_parents_jobs, *state);
  for (int i = 0; i < 6; i++) sem_post(&gate);
  rondo_run(*state);
  assert_log("done done done done done done");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      loop_test(a_child_must_revive_the_loop_and_leaves_its_parent_alone),
      loop_test(jobs_in_the_pool_are_cancelled_in_the_child_only),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
