/* What each file operation does, wherever it runs. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "file_results.h"
#include "support/child.h"
#include "support/temp_dir.h"

/* Runs rondo_file_<name> on the test's loop, and gives its result. */
#define RUN(name, fn, ...) finish(*state, rondo_file_##name(*state, __VA_ARGS__, fn, NULL))
#define DO(name, ...) RUN(name, got_result, __VA_ARGS__)

static void assert_contents(void **state, const char *path, const char *expected) {
  assert_int_equal(RUN(read_all, got_contents, path), strlen(expected));
  assert_string_equal(last.text, expected);
}

static void bytes_go_by_offset_or_by_position(void **state) {
  int fd = (int)DO(open, temp_path("plain"), O_RDWR | O_CREAT, 0600);
  assert_int_equal(fcntl(fd, F_GETFD), FD_CLOEXEC);
  assert_int_equal(DO(write, fd, "hello ", 6, RONDO_FILE_POSITION), 6);
  assert_int_equal(DO(write, fd, "J", 1, 0), 1);
  assert_int_equal(DO(write, fd, "world", 5, RONDO_FILE_POSITION), 5);
  char text[32] = "";
  assert_int_equal(DO(read, fd, text, sizeof text, 0), 11);
  assert_string_equal(text, "Jello world");
  assert_int_equal(DO(read, fd, text, sizeof text, RONDO_FILE_POSITION), 0);
  assert_ok(DO(truncate, fd, 4));
  assert_ok(DO(sync, fd, 0));
  assert_ok(DO(sync, fd, RONDO_FILE_DATA_ONLY));
  assert_ok(DO(close, fd));
  assert_int_equal(DO(close, fd), -EBADF);
  assert_int_equal(DO(write, fd, "", 0, 0), -EBADF);
  assert_contents(state, temp_path("plain"), "Jell");
}

static void log_phase(void *loop, int status, const rondo_stat *stat) {
  (void)stat;
  log_event("%s:%d", rondo_phase_name(rondo_loop_phase(loop)), status);
}

static void callbacks_run_in_poll_and_never_in_the_call(void **state) {
  for (int i = 0; i < 3; i++) {
    rondo_id id = rondo_file_stat(*state, temp_dir(), 0, log_phase, *state);
    assert_log("");
    assert_ok(rondo_run(*state));
    assert_log("poll:0");
    assert_int_equal(rondo_cancel(*state, id), -ENOENT);
  }
}

static void a_whole_file_is_read_whatever_size_it_claims(void **state) {
  assert_contents(state, temp_file("empty", ""), "");
  assert_int_equal(RUN(read_all, got_contents, patterned_file("large", 3000000)), 3000000);
  assert_true(RUN(read_all, got_contents, "/proc/self/status") > 100);
  assert_int_equal(RUN(read_all, got_contents, temp_path("missing")), -ENOENT);
  assert_int_equal(RUN(read_all, got_contents, temp_dir()), -EISDIR);
}

static void attributes_are_set_and_read_back(void **state) {
  const char *path = temp_file("attributes", "12345");
  struct timespec early = {1000, 1}, late = {2000, 2}, same = {0, UTIME_OMIT};
  assert_ok(DO(chmod, path, 0640));
  assert_ok(DO(chown, path, getuid(), -1, 0));
  assert_ok(DO(utimes, path, early, late, 0));
  assert_ok(RUN(stat, got_stat, path, 0));
  assert_int_equal(last.stat.mode, S_IFREG | 0640);
  assert_int_equal(last.stat.size, 5);
  assert_memory_equal(&last.stat.modified, &late, sizeof late);
  assert_int_equal(DO(access, path, X_OK), -EACCES);

  int fd = open(path, O_RDONLY);
  assert_ok(DO(fchmod, fd, 0700));
  assert_ok(DO(fchown, fd, -1, getgid()));
  assert_ok(DO(futimes, fd, same, early));
  assert_ok(RUN(fstat, got_stat, fd));
  assert_memory_equal(&last.stat.accessed, &early, sizeof early);
  assert_memory_equal(&last.stat.modified, &early, sizeof early);
  assert_ok(DO(access, path, R_OK | X_OK));
  close(fd);
}

static void got_statfs(void *context, int status, const struct statfs *stat) {
  got_result(context, status ? status : (int64_t)stat->f_bsize);
}

static void statfs_describes_the_file_system(void **state) {
  struct statfs expected;
  assert_ok(statfs(temp_dir(), &expected));
  assert_int_equal(RUN(statfs, got_statfs, temp_dir()), expected.f_bsize);
}

static void names_are_made_moved_and_removed(void **state) {
  const char *first = temp_file("first", "x"), *second = temp_path("second");
  const char *hard = temp_path("hard"), *soft = temp_path("soft");
  assert_ok(DO(rename, first, second));
  assert_ok(DO(link, second, hard));
  assert_ok(DO(symlink, "second", soft));
  assert_ok(RUN(readlink, got_path, soft));
  assert_string_equal(last.text, "second");
  assert_ok(RUN(realpath, got_path, soft));
  assert_string_equal(strrchr(last.text, '/'), "/second");
  assert_ok(RUN(stat, got_stat, soft, 0));
  assert_int_equal(last.stat.links, 2);
  assert_ok(DO(unlink, second));
  assert_int_equal(RUN(stat, got_stat, soft, 0), -ENOENT);
  assert_ok(RUN(stat, got_stat, soft, RONDO_FILE_NO_FOLLOW));
  assert_true(S_ISLNK(last.stat.mode));
}

static void temporary_names_are_filled_in(void **state) {
  int fd = (int)RUN(mkstemp, got_path, temp_path("file-XXXXXX"));
  assert_int_equal(fcntl(fd, F_GETFD), FD_CLOEXEC);
  assert_ok(access(last.text, F_OK));
  close(fd);
  assert_ok(RUN(mkdtemp, got_path, temp_path("dir-XXXXXX")));
  assert_ok(rmdir(last.text));
  assert_int_equal(RUN(mkstemp, got_path, temp_path("no-pattern")), -EINVAL);
}

static void got_dir(void *out, int status, DIR *dir) {
  *(DIR **)out = dir;
  got_result(NULL, status);
}

static void directories_are_listed_whole_or_in_parts(void **state) {
  const char *path = temp_path("tree");
  assert_ok(DO(mkdir, path, 0700));
  assert_int_equal(RUN(scandir, got_entries, path), 0);
  assert_ok(DO(mkdir, temp_path("tree/b"), 0700));
  temp_file("tree/a", "");
  temp_file("tree/C", "");
  assert_int_equal(RUN(scandir, got_entries, path), 3);
  assert_string_equal(last.text, "C a b/");

  DIR *dir = NULL;
  assert_ok(finish(*state, rondo_file_opendir(*state, path, got_dir, &dir)));
  assert_int_equal(RUN(readdir, got_entries, dir, 2), 2);
  assert_int_equal(RUN(readdir, got_entries, dir, 2), 1);
  assert_int_equal(RUN(readdir, got_entries, dir, 2), 0);
  assert_ok(DO(closedir, dir));
  assert_int_equal(DO(rmdir, path), -ENOTEMPTY);
  assert_ok(DO(rmdir, temp_path("tree/b")));
}

static void a_copy_has_the_bytes_and_the_mode(void **state) {
  const char *from = temp_file("from", "short"), *to = temp_file("to", "a longer text");
  assert_ok(chmod(from, 0751));
  assert_int_equal(DO(copy, from, to, RONDO_FILE_EXCLUSIVE), -EEXIST);
  assert_int_equal(DO(copy, temp_dir(), to, 0), -EISDIR);
  assert_contents(state, to, "a longer text");
  assert_ok(DO(copy, from, to, RONDO_FILE_CLONE));
  assert_ok(DO(copy, to, to, 0));
  assert_contents(state, to, "short");
  assert_ok(RUN(stat, got_stat, to, 0));
  assert_int_equal(last.stat.mode & 0777, 0751);
}

enum { MANY_BYTES = 1500000 };

static void *drain(void *fd) {
  char *bytes = malloc(MANY_BYTES);
  if (recv(*(int *)fd, bytes, MANY_BYTES, MSG_WAITALL) == MANY_BYTES) return bytes;
  free(bytes);
  return NULL;
}

static void send_waits_for_a_full_socket(void **state) {
  int from = open(patterned_file("sent", MANY_BYTES + 7), O_RDONLY), pair[2];
  assert_ok(socketpair(AF_UNIX, SOCK_STREAM, 0, pair));
  assert_ok(fcntl(pair[0], F_SETFL, O_NONBLOCK));
  pthread_t reader;
  assert_int_equal(pthread_create(&reader, NULL, drain, &pair[1]), 0);
  assert_int_equal(DO(send, from, 7, SIZE_MAX, pair[0]), MANY_BYTES);
  void *bytes = NULL;
  pthread_join(reader, &bytes);
  assert_non_null(bytes);
  assert_patterned(bytes, MANY_BYTES, 7);
  assert_int_equal(lseek(from, 0, SEEK_CUR), 0);
  free(bytes);
  close(from), close(pair[0]), close(pair[1]);
}

static void send_takes_from_a_pipe(void **state) {
  int ends[2], to = open(temp_file("piped", ""), O_WRONLY);
  assert_ok(pipe(ends));
  assert_int_equal(write(ends[1], "abcdef", 6), 6);
  assert_int_equal(DO(send, ends[0], 0, 4, to), 4);
  assert_contents(state, temp_path("piped"), "abcd");
  close(to), close(ends[0]), close(ends[1]);
}

static void send_appends_to_a_file(void **state) {
  int from = open(temp_file("tail", "def"), O_RDONLY);
  int to = open(temp_file("appended", "abc"), O_WRONLY | O_APPEND);
  assert_int_equal(DO(send, from, 0, SIZE_MAX, to), 3);
  assert_contents(state, temp_path("appended"), "abcdef");
  assert_int_equal(DO(send, from, 0, 1, from), -EBADF);
  close(from), close(to);
}

static void more_pieces_than_one_call_takes_are_all_written(void **state) {
  enum { COUNT = IOV_MAX * 4, EMPTY = IOV_MAX + 5 };
  static unsigned char bytes[COUNT * 3], back[COUNT * 3];
  static struct iovec pieces[COUNT];
  size_t size = 0;
  for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = i % 251;
  for (size_t i = 0; i < COUNT; size += pieces[i++].iov_len)
    pieces[i] = (struct iovec){bytes + size, i < EMPTY ? 0 : i % 4};
  int fd = open(temp_path("pieces"), O_RDWR | O_CREAT, 0600);
  assert_int_equal(DO(writev, fd, pieces, COUNT, 10), size);
  struct iovec halves[] = {{back, 100}, {back + 100, sizeof back - 100}};
  assert_int_equal(DO(readv, fd, halves, 2, 10), size);
  assert_patterned(back, size, 0);
  close(fd);
}

static void write_past_the_size_limit(void *unused) {
  (void)unused;
  (void)signal(SIGXFSZ, SIG_IGN);
  int fd = open(temp_path("limited"), O_WRONLY | O_CREAT, 0600);
  static char bytes[3000];
  struct iovec pieces[] = {{bytes, sizeof bytes}, {bytes, sizeof bytes}};
  rondo_file_op op = {RONDO_FILE_WRITE, .fd = fd, .pieces = pieces, .offset = -1, .count = 2};
  assert_ok(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, 4096}));
  assert_int_equal(rondo_file_run(&op), 4096);
  assert_int_equal(rondo_file_run(&op), -EFBIG);
}

static void a_write_that_stops_short_gives_its_count(void **state) {
  (void)state, temp_dir();
  assert_child_passes(write_past_the_size_limit, NULL);
}

static void ignore_signal(int signal) { (void)signal; }

static void *write_in_pieces(void *fd) {
  static unsigned char bytes[MANY_BYTES];
  for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = i % 251;
  struct iovec pieces[] = {{bytes, 700001}, {bytes + 700001, MANY_BYTES - 700001}};
  rondo_file_op op = {RONDO_FILE_WRITE, .fd = *(int *)fd, .pieces = pieces, .offset = -1,
                      .count = 2};
  last.result = rondo_file_run(&op);
  return NULL;
}

static void a_write_goes_on_after_short_writes(void **state) {
  (void)state;
  int ends[2];
  assert_ok(pipe(ends));
  assert_ok(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = ignore_signal}, NULL));
  pthread_t writer;
  assert_int_equal(pthread_create(&writer, NULL, write_in_pieces, &ends[1]), 0);
  for (size_t total = 0; total < MANY_BYTES;) {
    char bytes[30000];
    pthread_kill(writer, SIGUSR1);
    ssize_t got = read(ends[0], bytes, sizeof bytes);
    assert_true(got > 0);
    assert_patterned(bytes, got, total);
    total += got;
  }
  pthread_join(writer, NULL);
  assert_int_equal(last.result, MANY_BYTES);
  close(ends[0]), close(ends[1]);
}

static void run_program(void *path, int64_t status) {
  assert_ok(status);
  pid_t child = fork();
  if (!child) _exit(execl(path, path, NULL) < 0 ? errno : 0);
  int outcome = 0;
  waitpid(child, &outcome, 0);
  got_result(NULL, WEXITSTATUS(outcome));
}

static void a_file_can_be_executed_as_soon_as_its_close_reports(void **state) {
  const char *path = temp_path("program"), script[] = "#!/bin/sh\nexit 7\n";
  for (int i = 0; i < 10; i++) {
    int fd = (int)DO(open, path, O_WRONLY | O_CREAT | O_TRUNC, 0700);
    assert_ok(DO(write, fd, script, strlen(script), 0));
    assert_int_equal(finish(*state, rondo_file_close(*state, fd, run_program, (void *)path)), 7);
  }
}

static void log_result(void *context, int64_t result) {
  (void)context;
  if (result == -ECANCELED) log_event("cancelled");
}

static void an_operation_that_has_not_begun_is_cancelled(void **state) {
  enum { MORE_THAN_THREADS = 64 };
  static char bytes[MORE_THAN_THREADS];
  int ends[2];
  assert_ok(pipe(ends));
  for (int i = 0; i < MORE_THAN_THREADS; i++)
    assert_ok(rondo_file_read(*state, ends[0], bytes + i, 1, RONDO_FILE_POSITION, NULL, NULL));
  const char *path = temp_file("spared", "");
  assert_ok(rondo_cancel(*state, rondo_file_unlink(*state, path, log_result, NULL)));
  assert_log("");
  close(ends[1]);
  assert_ok(rondo_run(*state));
  assert_log("cancelled");
  assert_ok(access(path, F_OK));
  close(ends[0]);
}

static void long_paths_are_copied_too(void **state) {
  char path[1000];
  memset(path, '/', sizeof path);
  memcpy(path + 500, temp_dir(), strlen(temp_dir()) + 1);
  rondo_id id = rondo_file_chmod(*state, path, 0700, got_result, NULL);
  memset(path, 0, sizeof path);
  assert_ok(finish(*state, id));
}

static void bad_arguments_are_refused(void **state) {
  rondo_loop *loop = *state;
  assert_int_equal(rondo_file_chmod(loop, NULL, 0600, NULL, NULL), -EINVAL);
  assert_int_equal(rondo_file_rename(loop, "a", NULL, NULL, NULL), -EINVAL);
  assert_int_equal(rondo_file_stat(loop, "a", RONDO_FILE_CLONE, got_stat, NULL), -EINVAL);
  assert_int_equal(rondo_file_open(loop, "a", O_RDONLY, 0, NULL, NULL), -EINVAL);
  assert_int_equal(rondo_file_readv(loop, 0, NULL, 1, 0, got_result, NULL), -EINVAL);
  assert_int_equal(rondo_file_closedir(loop, NULL, NULL, NULL), -EINVAL);
  assert_int_equal(rondo_file_unlink(NULL, "a", NULL, NULL), -EINVAL);
  assert_int_equal(rondo_file_run(&(rondo_file_op){.action = 1000}), -EINVAL);
  assert_false(rondo_loop_alive(loop));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      loop_test(bytes_go_by_offset_or_by_position),
      loop_test(callbacks_run_in_poll_and_never_in_the_call),
      loop_test(a_whole_file_is_read_whatever_size_it_claims),
      loop_test(attributes_are_set_and_read_back),
      loop_test(statfs_describes_the_file_system),
      loop_test(names_are_made_moved_and_removed),
      loop_test(temporary_names_are_filled_in),
      loop_test(directories_are_listed_whole_or_in_parts),
      loop_test(a_copy_has_the_bytes_and_the_mode),
      loop_test(send_waits_for_a_full_socket),
      loop_test(send_takes_from_a_pipe),
      loop_test(send_appends_to_a_file),
      loop_test(more_pieces_than_one_call_takes_are_all_written),
      loop_test(a_write_that_stops_short_gives_its_count),
      loop_test(a_write_goes_on_after_short_writes),
      loop_test(a_file_can_be_executed_as_soon_as_its_close_reports),
      loop_test(an_operation_that_has_not_begun_is_cancelled),
      loop_test(long_paths_are_copied_too),
      loop_test(bad_arguments_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
