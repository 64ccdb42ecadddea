/* Which of the pool's threads run jobs. */
#include <pthread.h>
#include <stdlib.h>

#include "support/uv_fixture.h"

enum { THREADS = 4, MOST_JOBS = 2000 };

static pthread_t seen[THREADS];
static int seen_count;

static void note_thread(uv_work_t *request) {
  (void)request;
  for (int i = 0; i < seen_count; i++)
    if (pthread_equal(seen[i], pthread_self())) return;
  seen[seen_count++] = pthread_self();
}

/* A program may queue jobs until it has set up each thread. */
static void single_jobs_reach_every_thread(void **state) {
  (void)state;
  for (int jobs = 0; seen_count < THREADS && jobs < MOST_JOBS; jobs++) {
    uv_work_t request;
    assert_ok(uv_queue_work(uv_default_loop(), &request, note_thread, NULL));
    assert_ok(uv_run(uv_default_loop(), UV_RUN_DEFAULT));
    uv_sleep(1);
  }
  assert_int_equal(seen_count, THREADS);
  assert_ok(uv_loop_close(uv_default_loop()));
}

int main(void) {
  unsetenv("UV_THREADPOOL_SIZE");
  const struct CMUnitTest tests[] = {cmocka_unit_test(single_jobs_reach_every_thread)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
