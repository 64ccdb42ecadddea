/* The pool's lane for CPU work. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "support/loop_fixture.h"
#include "support/seeded.h"

enum { THREADS = 4 };

static rondo_loop *loop;
static sem_t started, gate;

static void wait_at_gate(void *unused) {
  (void)unused;
  sem_post(&started);
  sem_wait(&gate);
}

static void log_status(void *name, int status) {
  log_event("%s:%s:%s", (char *)name, status ? strerrorname_np(-status) : "ok",
            rondo_phase_name(rondo_loop_phase(loop)));
}

static void only_work_that_has_not_begun_can_be_cancelled(void **state) {
  loop = *state;
  sem_init(&started, 0, 0);
  sem_init(&gate, 0, 0);
  rondo_id running = 0;
  for (int i = 0; i < THREADS; i++) running = rondo_queue_work(loop, wait_at_gate, NULL, NULL);
  for (int i = 0; i < THREADS; i++) sem_wait(&started);
  rondo_id doomed = rondo_queue_work(loop, log_text, log_status, "doomed");
  rondo_queue_work(loop, log_text, log_status, "spared");
  assert_int_equal(rondo_cancel(loop, running), -EBUSY);
  assert_ok(rondo_cancel(loop, doomed));
  assert_int_equal(rondo_cancel(loop, doomed), -EBUSY);
  assert_log("");
  assert_int_equal(rondo_loop_destroy(loop), -EBUSY);
  rondo_run_turn(loop, true);
  for (int i = 0; i < THREADS; i++) sem_post(&gate);
  rondo_run(loop);
  assert_log("doomed:ECANCELED:poll spared spared:ok:poll");
  assert_int_equal(rondo_cancel(loop, doomed), -ENOENT);
}

static pthread_barrier_t meeting;
static int tiny_left;

static void meet(void *unused) {
  (void)unused;
  pthread_barrier_wait(&meeting);
}

static void do_nothing(void *unused) { (void)unused; }

static void next_tiny_job(void *unused, int status) {
  (void)unused;
  assert_ok(status);
  if (--tiny_left > 0) rondo_queue_work(loop, do_nothing, next_tiny_job, NULL);
  for (int i = 0; i < THREADS && tiny_left % 5000 == 0; i++)
    rondo_queue_work(loop, meet, NULL, NULL);
}

/* Between the meetings, a stream of tiny jobs lets workers go to sleep and wakes them again. */
static void jobs_that_wait_for_each_other_all_get_a_thread(void **state) {
  loop = *state;
  pthread_barrier_init(&meeting, NULL, THREADS);
  tiny_left = 50000;
  for (int i = 0; i < 64; i++) rondo_queue_work(loop, do_nothing, next_tiny_job, NULL);
  assert_ok(rondo_run(loop));
  assert_int_equal(tiny_left, -63);
}

static atomic_bool workers_stumble;

/* Preempts some of the threads that are about to take the pool's lock. */
__attribute__((visibility("default"))) int pthread_mutex_lock(pthread_mutex_t *mutex) {
  static _Thread_local int (*lock)(pthread_mutex_t *);
  static _Thread_local uint64_t seed = 1;
  if (!lock) lock = dlsym(RTLD_NEXT, "pthread_mutex_lock");
  if (workers_stumble && seeded_below(&seed, 256) == 0) usleep(100);
  return lock(mutex);
}

static void they_do_so_too_when_workers_are_preempted(void **state) {
  workers_stumble = true;
  jobs_that_wait_for_each_other_all_get_a_thread(state);
  workers_stumble = false;
}

enum { JOBS = 3000 };

typedef struct outcome {
  int runs, callbacks, status;
} outcome;

static void count_run(void *context) { ((outcome *)context)->runs++; }

static void count_callback(void *context, int status) {
  ((outcome *)context)->callbacks++;
  ((outcome *)context)->status = status;
}

static atomic_int faults;

static void *queue_and_cancel(void *first_seed) {
  uint64_t seed = *(uint64_t *)first_seed;
  outcome outcomes[JOBS] = {0};
  bool cancelled[JOBS] = {0};
  rondo_id ids[JOBS];
  rondo_loop *own;
  faults += rondo_loop_create(&own, NULL) != 0;
  for (size_t i = 0; i < JOBS; i++) {
    ids[i] = rondo_queue_work(own, count_run, count_callback, &outcomes[i]);
    size_t victim = i - seeded_below(&seed, i < 8 ? 1 : 8);
    if (seeded_below(&seed, 3) == 0) cancelled[victim] |= rondo_cancel(own, ids[victim]) == 0;
    if (seeded_below(&seed, 50) == 0) rondo_run(own);
  }
  rondo_run(own);
  faults += rondo_loop_destroy(own) != 0;
  for (size_t i = 0; i < JOBS; i++)
    faults += outcomes[i].callbacks != 1 || outcomes[i].runs != !cancelled[i] ||
              outcomes[i].status != (cancelled[i] ? -ECANCELED : 0);
  return NULL;
}

static void each_job_of_many_loops_runs_or_is_cancelled_and_reports_once(void **state) {
  (void)state;
  pthread_t threads[3];
  uint64_t seeds[3] = {1, 2, 3};
  for (int i = 0; i < 3; i++)
    assert_ok(pthread_create(&threads[i], NULL, queue_and_cancel, &seeds[i]));
  for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
  assert_int_equal(faults, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      loop_test(only_work_that_has_not_begun_can_be_cancelled),
      loop_test(jobs_that_wait_for_each_other_all_get_a_thread),
      loop_test(they_do_so_too_when_workers_are_preempted),
      loop_test(each_job_of_many_loops_runs_or_is_cancelled_and_reports_once),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
