/* What the io_uring back end promises, and how it gives way to epoll. */
#include <dirent.h>
#include <errno.h>
#include <linux/io_uring.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support/child.h"
#include "support/connection.h"
#include "support/filter.h"
#include "support/loop_fixture.h"

static int count_rings(void) {
  DIR *fds = opendir("/proc/self/fd");
  int rings = 0;
  for (const struct dirent *entry; (entry = readdir(fds));) {
    char target[64] = {0};
    if (readlinkat(dirfd(fds), entry->d_name, target, sizeof target - 1) > 0)
      rings += strstr(target, "io_uring") != NULL;
  }
  closedir(fds);
  return rings;
}

static void exercise(rondo_loop *loop) {
  connection pair = connection_open(loop);
  connection_make_busy(&pair);
  for (int turn = 0; turn < 500; turn++) rondo_run_turn(loop, false);
}

static void a_ring_is_open_only_on_that_back_end(void **state) {
  assert_int_equal(count_rings(), 0);
  exercise(*state);
  assert_int_equal(count_rings(), rondo_loop_backend(*state) == RONDO_BACKEND_URING);
  assert_non_null(strstr(rondo_backend_name(rondo_loop_backend(*state)), getenv("RONDO_BACKEND")));
}

static rondo_loop *default_loop(void) {
  static rondo_loop *loop;
  unsetenv("RONDO_BACKEND");
  assert_ok(rondo_loop_create(&loop, NULL));
  return loop;
}

static void run_briefly(void *unused) {
  (void)unused;
  rondo_loop *loop = default_loop();
  rondo_set_timeout(loop, 1, log_text, "");
  rondo_run(loop);
  assert_int_equal(count_rings(), 0);
}

static void a_short_lived_loop_opens_no_ring(void **state) {
  (void)state;
  assert_child_passes(run_briefly, NULL);
}

static void assert_epoll_serves(int refusal) {
  rondo_loop *loop = default_loop(), *demanded;
  exercise(loop);
  assert_int_equal(rondo_loop_backend(loop), RONDO_BACKEND_EPOLL);
  assert_int_equal(count_rings(), 0);
  rondo_loop_options options = {.size = sizeof options, .backend = RONDO_BACKEND_URING};
  assert_int_equal(rondo_loop_create(&demanded, &options), refusal);
}

typedef struct refusal {
  unsigned call, action;
  int error;
} refusal;

static void run_under_filter(void *context) {
  const refusal *filter = context;
  filter_call(filter->call, filter->action);
  assert_epoll_serves(filter->error);
}

static void epoll_takes_over_under_a_filter_that_refuses_or_kills(void **state) {
  skip_if_emulated("seccomp filters");
  (void)state;
  refusal refusals[] = {
      {SYS_io_uring_setup, SECCOMP_RET_ERRNO | EPERM, -EPERM},
      {SYS_io_uring_setup, SECCOMP_RET_ERRNO | EINVAL,
       -ENOSYS}, /* as a kernel before 6.1 answers */
      {SYS_io_uring_setup, SECCOMP_RET_ERRNO | ENOMEM, -ENOMEM},
      {SYS_io_uring_setup, SECCOMP_RET_KILL_PROCESS, -EPERM},
      {SYS_io_uring_setup, SECCOMP_RET_TRAP, -EPERM},
      {SYS_io_uring_enter, SECCOMP_RET_KILL_PROCESS, -EPERM},
      {SYS_io_uring_enter, SECCOMP_RET_ERRNO | EPERM, -EPERM},
  };
  for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++)
    assert_child_passes(run_under_filter, &refusals[i]);
}

static void run_without_locked_memory(void *unused) {
  (void)unused;
  assert_ok(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){0, 0}));
  if (geteuid() == 0) assert_ok(setuid(65534));
  prctl(PR_SET_DUMPABLE, 1);
  /* Only some kernels count a ring against the limit. */
  struct io_uring_params params = {0};
  if (syscall(SYS_io_uring_setup, 1, &params) >= 0)
    exercise(default_loop());
  else
    assert_epoll_serves(-ENOMEM);
}

static void epoll_takes_over_when_the_ring_gets_no_memory(void **state) {
  if (rondo_loop_backend(*state) != RONDO_BACKEND_URING) skip();
  assert_child_passes(run_without_locked_memory, NULL);
}

static void wait_without_epoll_pwait2(void *unused) {
  (void)unused;
  filter_call(SYS_epoll_pwait2, SECCOMP_RET_ERRNO | ENOSYS);
  rondo_loop *loop = default_loop();
  rondo_set_timer(loop, 20500000, 0, log_text, "timer");
  rondo_run_turn(loop, true);
  assert_log("timer");
}

static void timers_work_on_a_kernel_without_precise_waits(void **state) {
  skip_if_emulated("seccomp filters");
  (void)state;
  assert_child_passes(wait_without_epoll_pwait2, NULL);
}

static void turn_with_calls_forbidden(void *unused) {
  (void)unused;
  rondo_loop *loop = default_loop();
  exercise(loop);
  filter_call(SYS_io_uring_enter, SECCOMP_RET_KILL_PROCESS);
  filter_call(SYS_epoll_pwait, SECCOMP_RET_KILL_PROCESS);
  for (int turn = 0; turn < 1000; turn++) assert_int_equal(rondo_run_turn(loop, false), 1);
  _exit(0);
}

static void an_empty_turn_makes_no_system_call(void **state) {
  if (rondo_loop_backend(*state) != RONDO_BACKEND_URING) skip();
  assert_child_passes(turn_with_calls_forbidden, NULL);
}

/* The number of tasks on the machine that count as waiting for I/O. */
static long tasks_in_iowait(void) {
  FILE *stat = fopen("/proc/stat", "re");
  char *line = NULL;
  long count = 0;
  for (size_t size; getline(&line, &size, stat) > 0;)
    if (!strncmp(line, "procs_blocked ", 14)) count = strtol(line + 14, NULL, 10);
  free(line);
  fclose(stat);
  return count;
}

/* Others may be waiting for the disk just now, but seldom for ten seconds on end. */
static bool iowait_ends(void) {
  for (int tries = 0; tries < 1000; tries++, usleep(10000))
    if (tasks_in_iowait() == 0) return true;
  return false;
}

static void *wait_for_the_end(void *peer) {
  rondo_loop *loop;
  rondo_loop_create(&loop, NULL);
  connection pair = connection_open(loop);
  connection_make_busy(&pair);
  struct rusage before, after;
  getrusage(RUSAGE_THREAD, &before);
  __atomic_store_n((int *)peer, pair.peer, __ATOMIC_RELEASE);
  rondo_run(loop);
  getrusage(RUSAGE_THREAD, &after);
  log_event("%d", after.ru_nvcsw - before.ru_nvcsw <= 3);
  rondo_loop_destroy(loop);
  return NULL;
}

static void an_idle_loop_neither_wakes_nor_counts_as_iowait(void **state) {
  (void)state;
  if (!iowait_ends()) skip();
  int peer = 0;
  pthread_t thread;
  assert_ok(pthread_create(&thread, NULL, wait_for_the_end, &peer));
  while (!__atomic_load_n(&peer, __ATOMIC_ACQUIRE)) sched_yield();
  usleep(100000);
  assert_true(iowait_ends());
  close(peer);
  pthread_join(thread, NULL);
  assert_log("1");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      loop_test(a_ring_is_open_only_on_that_back_end),
      loop_test(a_short_lived_loop_opens_no_ring),
      loop_test(epoll_takes_over_under_a_filter_that_refuses_or_kills),
      loop_test(epoll_takes_over_when_the_ring_gets_no_memory),
      loop_test(timers_work_on_a_kernel_without_precise_waits),
      loop_test(an_empty_turn_makes_no_system_call),
      loop_test(an_idle_loop_neither_wakes_nor_counts_as_iowait),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
