/* Which file operations run inline, and that doing so changes nothing but the speed. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "file_results.h"
#include "support/child.h"
#include "support/temp_dir.h"

#define INLINE(name, fn, ...) \
  finish_inline(*state, rondo_file_##name(*state, __VA_ARGS__, fn, NULL))
#define POOLED(name, fn, ...) \
  finish_pooled(*state, rondo_file_##name(*state, __VA_ARGS__, fn, NULL))

static alignas(4096) char buffer[1 << 20];

static void a_cached_file_needs_no_pool(void **state) {
  need_inline(*state);
  const char *path = temp_file("cached", "some text");
  int lowest = dup(0);
  close(lowest);
  int fd = (int)INLINE(open, got_result, path, O_RDONLY, 0);
  assert_int_equal(fd, lowest);
  assert_int_equal(fcntl(fd, F_GETFL) & O_NONBLOCK, 0);
  assert_int_equal(fcntl(fd, F_GETFD), FD_CLOEXEC);
  assert_ok(INLINE(fstat, got_stat, fd));
  assert_int_equal(INLINE(read, got_result, fd, buffer, 5, RONDO_FILE_POSITION), 5);
  assert_int_equal(INLINE(read, got_result, fd, buffer, sizeof buffer, RONDO_FILE_POSITION), 4);
  assert_int_equal(INLINE(read, got_result, fd, buffer, 100, RONDO_FILE_POSITION), 0);
  assert_int_equal(INLINE(read, got_result, fd, buffer, 100, 2), 7);
  assert_ok(INLINE(close, got_result, fd));
  assert_int_equal(INLINE(read_all, got_contents, path), 9);
  assert_string_equal(last.text, "some text");
  assert_ok(INLINE(access, got_result, path, R_OK));
  assert_int_equal(INLINE(readlink, got_path, path), -EINVAL);
}

static void an_inline_stat_is_the_same_as_any(void **state) {
  need_inline(*state);
  const char *link = temp_path("link");
  assert_ok(symlink(temp_file("target", "abc"), link));
  for (int flags = RONDO_FILE_NO_FOLLOW; flags >= 0; flags--) {
    rondo_stat expected;
    assert_ok(finish(*state, rondo_file_stat(*state, link, flags, got_stat, NULL)));
    rondo_file_op op = {RONDO_FILE_STAT, .flags = flags, .path = link, .out = &expected};
    assert_ok(rondo_file_run(&op));
    assert_memory_equal(&last.stat, &expected, sizeof expected);
  }
  assert_ok(INLINE(stat, got_stat, link, RONDO_FILE_NO_FOLLOW));
}

static void a_name_known_to_be_missing_needs_no_pool(void **state) {
  need_inline(*state);
  const char *path = temp_path("missing");
  assert_int_equal(POOLED(stat, got_stat, path, 0), -ENOENT);
  assert_int_equal(INLINE(stat, got_stat, path, 0), -ENOENT);
  assert_int_equal(INLINE(open, got_result, path, O_RDONLY, 0), -ENOENT);
  assert_int_equal(INLINE(access, got_result, path, F_OK), -ENOENT);
  assert_int_equal(INLINE(stat, got_stat, temp_path("missing/index.js"), 0), -ENOENT);
  temp_file("missing", "");
  assert_ok(INLINE(stat, got_stat, path, 0));
  assert_int_equal(POOLED(stat, got_stat, temp_path("missing/index.js"), 0), -ENOTDIR);
}

static void only_a_real_path_is_its_own_real_path(void **state) {
  need_inline(*state);
  char *real = realpath(temp_file("real", ""), NULL);
  assert_ok(INLINE(realpath, got_path, real));
  assert_string_equal(last.text, real);
  assert_ok(symlink(".", temp_path("here")));
  assert_ok(mkdir(temp_path("down"), 0700));
  const char *others[] = {"./real", "/real", "here/real", "down/../real"};
  for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
    assert_ok(POOLED(realpath, got_path, temp_path(others[i])));
    assert_string_equal(last.text, real);
  }
  free(real);
}

static void open_for_writing(void *path) { close(open(path, O_WRONLY)); }

static void a_fifo_is_opened_once_and_in_the_pool(void **state) {
  need_inline(*state);
  const char *path = temp_path("fifo");
  assert_ok(mkfifo(path, 0600));
  int opens = inotify_init1(IN_NONBLOCK);
  assert_ok(inotify_add_watch(opens, path, IN_CLOSE_NOWRITE));
  assert_ok(rondo_set_immediate(*state, open_for_writing, (void *)path));
  int fd = (int)POOLED(open, got_result, path, O_RDONLY, 0);
  assert_ok(fd);
  /* Before Linux 6.10, closing an O_PATH descriptor made this event too. */
  if (read(opens, buffer, sizeof buffer) > 0) {
    close(open(path, O_PATH));
    assert_true(read(opens, buffer, sizeof buffer) > 0);
  }
  assert_int_equal(POOLED(read, got_result, fd, buffer, 1, RONDO_FILE_POSITION), 0);
  close(fd), close(opens);
}

static void devices_and_kernel_files_go_to_the_pool(void **state) {
  need_inline(*state);
  const char *paths[] = {"/dev/zero", "/proc/self/status", "/proc/version"};
  for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
    meet_mount(*state, paths[i]);
    int fd = (int)POOLED(open, got_result, paths[i], O_RDONLY, 0);
    assert_int_equal(POOLED(read, got_result, fd, buffer, 8, RONDO_FILE_POSITION), 8);
    assert_ok(POOLED(close, got_result, fd));
  }
}

static void write_a_byte(void *fd) { assert_int_equal(write(*(int *)fd, "x", 1), 1); }

static void a_descriptor_may_be_replaced_unseen(void **state) {
  need_inline(*state);
  int fd = (int)INLINE(open, got_result, temp_file("replaced", "abc"), O_RDONLY, 0), ends[2];
  assert_int_equal(INLINE(read, got_result, fd, buffer, 1, RONDO_FILE_POSITION), 1);
  assert_ok(pipe(ends));
  assert_ok(dup2(ends[0], fd));
  assert_ok(rondo_set_immediate(*state, write_a_byte, &ends[1]));
  assert_int_equal(POOLED(read, got_result, fd, buffer, 10, RONDO_FILE_POSITION), 1);
  close(fd), close(ends[0]), close(ends[1]);
}

/* Leaves only the first `kept` bytes in the cache, and stops the kernel from reading ahead. */
static int open_partly_cached(const char *name, size_t size, size_t kept) {
  int fd = open(patterned_file(name, size), O_RDONLY);
  assert_ok(fsync(fd));
  posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
  posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM);
  assert_int_equal(pread(fd, buffer, kept, 0), kept);
  memset(buffer, 0, size);
  return fd;
}

/* A read that may not wait starts to fetch what is missing, and a fast disk may be done in time. So
 * the pool is certain only over several tries. */
static void a_read_is_never_cut_short_by_the_cache(void **state) {
  need_inline(*state);
  enum { SIZE = 256 * 1024 };
  const int64_t offsets[] = {0, RONDO_FILE_POSITION};
  for (size_t kept = 0; kept <= 8192; kept += 8192) {
    uint64_t pooled = metrics_of(*state).jobs_pooled;
    for (int try = 0; try < 2 || (try < 50 && metrics_of(*state).jobs_pooled == pooled); try++) {
      int fd = open_partly_cached("partly", SIZE, kept);
      int64_t offset = offsets[try % 2];
      rondo_id id = rondo_file_read(*state, fd, buffer, SIZE, offset, got_result, NULL);
      assert_int_equal(finish(*state, id), SIZE);
      assert_patterned(buffer, SIZE, 0);
      assert_int_equal(lseek(fd, 0, SEEK_CUR), offset ? SIZE : 0);
      close(fd);
    }
    assert_true(metrics_of(*state).jobs_pooled > pooled);
  }
  close(open_partly_cached("partly", SIZE, 8192));
  rondo_id id = rondo_file_read_all(*state, temp_path("partly"), got_contents, NULL);
  assert_int_equal(finish(*state, id), SIZE);
}

static void direct_and_large_reads_go_to_the_pool(void **state) {
  need_inline(*state);
  const char *path = patterned_file("large", 2 * sizeof buffer);
  int fd = open(path, O_RDONLY);
  assert_int_equal(INLINE(read, got_result, fd, buffer, 4096, 0), 4096);
  assert_int_equal(POOLED(read, got_result, fd, buffer, sizeof buffer, 0), sizeof buffer);
  assert_int_equal(POOLED(read_all, got_contents, path), 2 * sizeof buffer);
  assert_ok(fcntl(fd, F_SETFL, O_DIRECT));
  assert_int_equal(POOLED(read, got_result, fd, buffer, 4096, 0), 4096);
  close(fd);
}

static void one_turn_reads_only_so_much(void **state) {
  need_inline(*state);
  const char *path = patterned_file("medium", 500000);
  uint64_t before = metrics_of(*state).jobs_inline;
  for (int i = 0; i < 20; i++) assert_ok(rondo_file_read_all(*state, path, got_contents, NULL));
  assert_in_range(metrics_of(*state).jobs_inline - before, 1, 10);
  assert_ok(rondo_run(*state));
  assert_int_equal(INLINE(read_all, got_contents, path), 500000);
}

static void a_close_with_work_to_do_goes_to_the_pool(void **state) {
  need_inline(*state);
  const char *path = temp_file("closed", "abc");
  assert_ok(POOLED(close, got_result, (int)open(path, O_WRONLY)));
  int fd = open(path, O_RDONLY);
  assert_ok(unlink(path));
  assert_ok(POOLED(close, got_result, fd));
}

static void a_close_goes_by_what_the_descriptor_is_now(void **state) {
  need_inline(*state);
  const char *path = temp_file("reopened", "abc");
  int fd = (int)INLINE(open, got_result, path, O_RDONLY, 0);
  close(fd);
  assert_int_equal(open(path, O_WRONLY | O_TRUNC), fd);
  assert_ok(POOLED(close, got_result, fd));
}

static void give_up_lease(void *fd) { assert_ok(fcntl(*(int *)fd, F_SETLEASE, F_UNLCK)); }

static void a_lease_does_not_hold_the_loop(void **state) {
  need_inline(*state);
  const char *path = temp_file("leased", "");
  int holder = open(path, O_RDWR);
  (void)signal(SIGIO, SIG_IGN);
  assert_ok(fcntl(holder, F_SETLEASE, F_WRLCK));
  assert_ok(rondo_set_immediate(*state, give_up_lease, &holder));
  assert_ok(close((int)POOLED(open, got_result, path, O_RDONLY, 0)));
  close(holder);
}

static void fail_to_lock(void *path) {
  assert_int_equal(lockf(open(path, O_RDWR), F_TLOCK, 0), -1);
}

static void looking_at_a_file_keeps_its_locks(void **state) {
  need_inline(*state);
  const char *path = temp_file("locked", "");
  int holder = open(path, O_RDWR);
  assert_ok(lockf(holder, F_LOCK, 0));
  assert_ok(INLINE(stat, got_stat, path, 0));
  int fd = (int)INLINE(open, got_result, path, O_RDONLY, 0);
  assert_child_passes(fail_to_lock, (void *)path);
  close(fd), close(holder);
}

static void nothing_overtakes_a_change(void **state) {
  need_inline(*state);
  rondo_loop *loop = *state;
  const char *path = temp_file("changed", "");
  uint64_t before = metrics_of(loop).jobs_inline;
  assert_ok(rondo_file_unlink(loop, path, NULL, NULL));
  finish(loop, rondo_file_stat(loop, path, 0, got_stat, NULL));
  assert_ok(rondo_file_open(loop, path, O_WRONLY | O_CREAT, 0600, got_result, NULL));
  assert_ok(rondo_file_stat(loop, temp_dir(), 0, NULL, NULL));
  assert_ok(rondo_run(loop));
  close((int)last.result);
  assert_int_equal(metrics_of(loop).jobs_inline, before);
  assert_ok(INLINE(stat, got_stat, path, 0));
}

static void nothing_overtakes_an_operation_in_the_pool(void **state) {
  need_inline(*state);
  rondo_loop *loop = *state;
  int fd = open(patterned_file("ordered", sizeof buffer), O_RDONLY);
  uint64_t before = metrics_of(loop).jobs_inline;
  assert_ok(rondo_file_read(loop, fd, buffer, sizeof buffer, 0, NULL, NULL));
  assert_ok(rondo_file_fstat(loop, fd, NULL, NULL));
  assert_ok(rondo_file_stat(loop, temp_dir(), 0, NULL, NULL));
  assert_ok(rondo_run(loop));
  assert_ok(rondo_queue_work(loop, log_text, NULL, "work"));
  assert_ok(rondo_file_stat(loop, temp_dir(), 0, NULL, NULL));
  assert_ok(rondo_run(loop));
  assert_log("work");
  assert_int_equal(metrics_of(loop).jobs_inline, before);
  assert_ok(INLINE(fstat, got_stat, fd));
  assert_ok(INLINE(close, got_result, fd));
}

static void nothing_overtakes_a_file_operation_of_another_loop(void **state) {
  need_inline(*state);
  rondo_loop *other;
  int ends[2];
  assert_ok(pipe(ends));
  assert_ok(rondo_loop_create(&other, NULL));
  assert_ok(rondo_file_read(other, ends[0], buffer, 1, RONDO_FILE_POSITION, NULL, NULL));
  assert_ok(POOLED(stat, got_stat, temp_dir(), 0));
  close(ends[1]);
  assert_ok(rondo_run(other));
  assert_ok(INLINE(stat, got_stat, temp_dir(), 0));
  assert_ok(rondo_loop_destroy(other));
  close(ends[0]);
}

/* The pause lets the pool answer, as it would have for the stat. */
static void a_later_operation_does_not_report_before_an_inline_one(void **state) {
  need_inline(*state);
  rondo_loop *loop = *state;
  assert_ok(rondo_file_stat(loop, temp_dir(), 0, got_stat, "stat"));
  assert_ok(rondo_file_unlink(loop, temp_path("missing"), got_result, "unlink"));
  assert_ok(rondo_set_immediate(loop, log_text, "immediate"));
  usleep(20000);
  assert_ok(rondo_run(loop));
  assert_log("stat unlink immediate");
}

static void note_immediate(void *order) { *(int *)order = *(int *)order * 10 + 1; }
static void note_result(void *order, int64_t result) {
  assert_ok(result);
  *(int *)order = *(int *)order * 10 + 2;
}

/* A try in which this thread loses its CPU gives the other order. */
static void an_inline_result_follows_the_immediate_that_was_set_with_it(void **state) {
  need_inline(*state);
  int order = 0;
  for (int try = 0; try < 100 && order != 12; try++) {
    order = 0;
    assert_ok(rondo_file_access(*state, temp_dir(), F_OK, note_result, &order));
    assert_ok(rondo_set_immediate(*state, note_immediate, &order));
    assert_ok(rondo_run(*state));
  }
  assert_int_equal(order, 12);
}

static void the_switch_sends_everything_to_the_pool(void **state) {
  need_inline(*state);
  assert_ok(rondo_loop_destroy(*state));
  rondo_loop_options options = {sizeof options, .flags = RONDO_LOOP_NO_INLINE_FILES};
  assert_ok(rondo_loop_create((rondo_loop **)state, &options));
  assert_ok(POOLED(stat, got_stat, temp_dir(), 0));
}

static int awaited;

static void stat_again(void *loop, int status, const rondo_stat *stat) {
  (void)status, (void)stat;
  if (awaited) assert_ok(rondo_file_stat(loop, temp_dir(), 0, stat_again, loop));
}

static void arrive(void *unused) { (void)unused, awaited--; }

static void arrive_readable(void *watch, unsigned events) {
  (void)events, awaited--;
  assert_ok(rondo_close(*(rondo_handle **)watch, NULL, NULL));
}

static void an_endless_chain_starves_nothing(void **state) {
  rondo_loop *loop = *state;
  rondo_handle *watch = NULL;
  int ends[2];
  assert_ok(pipe(ends));
  assert_ok(rondo_watch_create(loop, &watch, ends[0], arrive_readable, &watch));
  assert_ok(rondo_watch_set(watch, RONDO_READABLE));
  assert_ok(rondo_set_timeout(loop, 5, write_a_byte, &ends[1]));
  assert_ok(rondo_set_timeout(loop, 10, arrive, NULL));
  awaited = 2;
  stat_again(loop, 0, NULL);
  assert_ok(rondo_run(loop));
  assert_int_equal(awaited, 0);
  close(ends[0]), close(ends[1]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      loop_test(a_cached_file_needs_no_pool),
      loop_test(an_inline_stat_is_the_same_as_any),
      loop_test(a_name_known_to_be_missing_needs_no_pool),
      loop_test(only_a_real_path_is_its_own_real_path),
      loop_test(a_fifo_is_opened_once_and_in_the_pool),
      loop_test(devices_and_kernel_files_go_to_the_pool),
      loop_test(a_descriptor_may_be_replaced_unseen),
      loop_test(a_read_is_never_cut_short_by_the_cache),
      loop_test(direct_and_large_reads_go_to_the_pool),
      loop_test(one_turn_reads_only_so_much),
      loop_test(a_close_with_work_to_do_goes_to_the_pool),
      loop_test(a_close_goes_by_what_the_descriptor_is_now),
      loop_test(a_lease_does_not_hold_the_loop),
      loop_test(looking_at_a_file_keeps_its_locks),
      loop_test(nothing_overtakes_a_change),
      loop_test(nothing_overtakes_an_operation_in_the_pool),
      loop_test(nothing_overtakes_a_file_operation_of_another_loop),
      loop_test(a_later_operation_does_not_report_before_an_inline_one),
      loop_test(an_inline_result_follows_the_immediate_that_was_set_with_it),
      loop_test(the_switch_sends_everything_to_the_pool),
      loop_test(an_endless_chain_starves_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
