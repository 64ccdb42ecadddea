/* What exit does with the pool. Each test runs in a child, which makes its own. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/child.h"
#include "support/uv_fixture.h"

enum { JOBS = 32 };

static void leave_a_mark(uv_work_t *request) {
  (void)request;
  uv_sleep(1);
  if (write(STDOUT_FILENO, "x", 1) != 1) abort();
}

static void queue_and_exit(void *pool_size) {
  static uv_work_t requests[JOBS];
  assert_ok(pool_size ? setenv("UV_THREADPOOL_SIZE", pool_size, 1)
                      : unsetenv("UV_THREADPOOL_SIZE"));
  for (int i = 0; i < JOBS; i++)
    assert_ok(uv_queue_work(uv_default_loop(), &requests[i], leave_a_mark, NULL));
}

/* Node 26 writes a whole file in one such job. */
static void exit_finishes_the_work_that_is_queued(void **state) {
  child_result child = run_in_child(queue_and_exit, *state);
  assert_int_equal(child.status, 0);
  assert_int_equal(strlen(child.output), JOBS);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(exit_finishes_the_work_that_is_queued),
      cmocka_unit_test_prestate(exit_finishes_the_work_that_is_queued, "2"),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
