/* File operations in a process that is restricted. Each restriction lasts, so each test has a
 * child; and the parent does no file operation, so that each child meets the kernel afresh. */
#include <errno.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "file_results.h"
#include "support/child.h"
#include "support/filter.h"
#include "support/temp_dir.h"

enum { NOBODY = 65534 };

static rondo_loop *loop;
static const char *path;

#define RUN(name, fn, ...) finish(loop, rondo_file_##name(loop, __VA_ARGS__, fn, NULL))

static void read_twice(void) {
  assert_ok(rondo_loop_create(&loop, NULL));
  for (int i = 0; i < 2; i++) {
    assert_ok(RUN(stat, got_stat, path, 0));
    assert_int_equal(last.stat.size, 6);
    assert_int_equal(RUN(read_all, got_contents, path), 6);
  }
}

static void give_up_root(void *unused) {
  (void)unused;
  read_twice();
  assert_ok(RUN(chmod, got_result, path, 0600));
  assert_ok(setuid(NOBODY));
  assert_int_equal(RUN(open, got_result, path, O_RDONLY, 0), -EACCES);
  assert_int_equal(RUN(read_all, got_contents, path), -EACCES);
  assert_int_equal(RUN(access, got_result, path, R_OK), -EACCES);
  assert_int_equal(RUN(open, got_result, path, O_WRONLY, 0), -EACCES);
  assert_int_equal(RUN(chmod, got_result, path, 0644), -EPERM);
  _exit(0);
}

static void an_operation_has_no_rights_that_the_process_gave_up(void **state) {
  skip_if_emulated("second user in its namespace");
  (void)state;
  if (geteuid()) {
    print_message("only root can change its user\n");
    skip();
  }
  assert_ok(chmod(temp_dir(), 0755));
  assert_child_passes(give_up_root, NULL);
}

typedef struct rule {
  unsigned call, answer;
} rule;

static void read_under_filter(void *context) {
  const rule *filtered = context;
  filter_call(filtered->call, filtered->answer);
  rondo_backend_probe(RONDO_BACKEND_URING); /* asks what the filter allows */
  read_twice();
  if (filtered->answer == SECCOMP_RET_ALLOW && inline_is_certain())
    assert_true(metrics_of(loop).jobs_inline > 0);
}

static void files_work_where_newer_system_calls_are_refused(void **state) {
  skip_if_emulated("seccomp filters");
  (void)state;
  rule rules[] = {
      {SYS_openat2, SECCOMP_RET_ALLOW},          {SYS_openat2, SECCOMP_RET_ERRNO | ENOSYS},
      {SYS_openat2, SECCOMP_RET_ERRNO | ENOENT}, {SYS_openat2, SECCOMP_RET_KILL_PROCESS},
      {SYS_preadv2, SECCOMP_RET_ERRNO | EPERM},  {SYS_preadv2, SECCOMP_RET_KILL_PROCESS},
      {SYS_statx, SECCOMP_RET_ERRNO | ENOSYS},   {SYS_statx, SECCOMP_RET_ERRNO | EPERM},
  };
  for (size_t i = 0; i < sizeof rules / sizeof *rules; i++)
    assert_child_passes(read_under_filter, &rules[i]);
}

static void read_where_nobody_has_asked(void *unused) {
  (void)unused;
  filter_newer_calls();
  filter_fork();
  read_twice();
  assert_int_equal(metrics_of(loop).jobs_inline, 0);
  _exit(0);
}

static void files_need_no_fork_and_no_newer_call_under_an_unknown_filter(void **state) {
  skip_if_emulated("seccomp filters");
  (void)state;
  assert_child_passes(read_where_nobody_has_asked, NULL);
}

/* Gives the last descriptor that could be had. */
static int use_up_descriptors(void) {
  assert_ok(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}));
  int highest = -1;
  for (int fd; (fd = dup(STDERR_FILENO)) >= 0;) highest = fd;
  return highest;
}

static void work_at_the_limit(void *unused) {
  (void)unused;
  read_twice();
  int spare = use_up_descriptors();
  assert_ok(RUN(stat, got_stat, path, 0));
  assert_ok(RUN(access, got_result, path, R_OK));
  close(spare);
  assert_int_equal(RUN(open, got_result, path, O_RDONLY, 0), spare);
  assert_int_equal(RUN(open, got_result, path, O_RDONLY, 0), -EMFILE);
  _exit(0);
}

static void an_operation_needs_no_more_descriptors_than_its_system_call(void **state) {
  (void)state;
  assert_child_passes(work_at_the_limit, NULL);
}

static atomic_int opens_left = 20000;

static void *open_and_close(void *unused) {
  for (; opens_left; opens_left--)
    assert_ok(close((int)rondo_file_run(&(rondo_file_op){RONDO_FILE_OPEN, .path = path})));
  return unused;
}

static void stat_beside_opens(void *unused) {
  (void)unused;
  read_twice();
  close(use_up_descriptors());
  pthread_t opener;
  assert_int_equal(pthread_create(&opener, NULL, open_and_close, NULL), 0);
  while (opens_left) assert_ok(RUN(stat, got_stat, path, 0));
  pthread_join(opener, NULL);
  _exit(0);
}

static void a_stat_does_not_cost_another_thread_the_last_descriptor(void **state) {
  (void)state;
  assert_child_passes(stat_beside_opens, NULL);
}

int main(void) {
  path = temp_file("file", "secret");
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_operation_has_no_rights_that_the_process_gave_up),
      cmocka_unit_test(files_need_no_fork_and_no_newer_call_under_an_unknown_filter),
      cmocka_unit_test(files_work_where_newer_system_calls_are_refused),
      cmocka_unit_test(an_operation_needs_no_more_descriptors_than_its_system_call),
      cmocka_unit_test(a_stat_does_not_cost_another_thread_the_last_descriptor),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
