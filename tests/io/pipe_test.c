#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/child.h"
#include "support/loop_fixture.h"
#include "support/temp_dir.h"

static bool exists(const char *path) { return !access(path, F_OK); }

static void log_and_close(void *context, rondo_handle *stream, const char *data, ssize_t size) {
  (void)context;
  log_event("[%.*s]", (int)size, data);
  rondo_close(stream, NULL, NULL);
}

static void serve_one(void *listener, rondo_handle *connection, int status) {
  assert_ok(status);
  assert_ok(rondo_read_start(connection, log_and_close, NULL));
  rondo_close(*(rondo_handle **)listener, NULL, NULL);
}

static void log_status(void *loop, int status) {
  log_event("%s:%s", rondo_phase_name(rondo_loop_phase(loop)),
            status ? strerrorname_np(-status) : "ok");
}

static void greet_through(rondo_loop *loop, const char *name) {
  rondo_handle *listener, *client;
  assert_ok(rondo_unix_listen(loop, &listener, name, 0, serve_one, &listener));
  assert_int_equal(exists(name), name[0] != '@');
  assert_ok(rondo_unix_connect(loop, &client, name, 0, log_status, loop));
  assert_ok(rondo_write(client, "hello", 5, NULL, NULL));
  assert_ok(rondo_run(loop));
  assert_log("poll:ok [hello]");
  assert_false(exists(name));
}

static void a_path_is_served_and_then_removed(void **state) {
  greet_through(*state, temp_path("served"));
}

static void an_abstract_name_may_fill_the_limit_but_not_pass_it(void **state) {
  char name[RONDO_UNIX_NAME_MAX + 2];
  snprintf(name, sizeof name, "@%0*d", RONDO_UNIX_NAME_MAX - 1, getpid());
  greet_through(*state, name);
  name[RONDO_UNIX_NAME_MAX] = 'x';
  name[RONDO_UNIX_NAME_MAX + 1] = 0;
  rondo_handle *stream;
  assert_int_equal(rondo_unix_listen(*state, &stream, name, 0, serve_one, NULL), -ENAMETOOLONG);
  assert_int_equal(rondo_unix_connect(*state, &stream, name, 0, log_status, NULL), -ENAMETOOLONG);
}

static void a_failed_connect_is_reported_in_the_pending_phase(void **state) {
  rondo_handle *client;
  assert_ok(rondo_unix_connect(*state, &client, temp_path("nobody"), 0, log_status, *state));
  assert_log("");
  assert_ok(rondo_run(*state));
  assert_log("pending:ENOENT");
}

static void revive_and_destroy(void *loop) { assert_ok(rondo_loop_destroy(loop)); }

static void a_listener_removes_no_file_but_its_own(void **state) {
  rondo_handle *old, *successor;
  const char *path = temp_path("contested");
  assert_ok(rondo_unix_listen(*state, &old, path, 0, serve_one, NULL));
  assert_int_equal(rondo_unix_listen(*state, &successor, path, 0, serve_one, NULL), -EADDRINUSE);
  assert_child_passes(revive_and_destroy, *state);
  assert_ok(unlink(path));

  assert_ok(chdir(temp_dir()));
  assert_ok(rondo_unix_listen(*state, &successor, "contested", 0, serve_one, NULL));
  assert_ok(chdir("/"));
  assert_ok(rondo_close(old, NULL, NULL));
  assert_true(exists(path));
  assert_ok(rondo_close(successor, NULL, NULL));
  assert_false(exists(path));
  assert_ok(rondo_run(*state));
}

static void read_received_pipe(void *context, rondo_handle *stream, const char *data,
                               ssize_t size) {
  (void)context, (void)data;
  assert_true(size > 0);
  int fd = rondo_received_fd_take(stream);
  if (fd == -EAGAIN) return;
  rondo_handle *pipe;
  assert_ok(rondo_pipe_open(rondo_handle_loop(stream), &pipe, fd, 0));
  assert_int_equal(rondo_stream_get_flags(pipe), RONDO_STREAM_READABLE);
  assert_ok(rondo_read_start(pipe, log_and_close, NULL));
  rondo_read_stop(stream);
}

static void pass_a_pipe_after(rondo_loop *loop, size_t bytes_ahead) {
  static const char filler[1 << 20];
  rondo_handle *pair[2];
  int ends[2];
  assert_ok(rondo_unix_pair(loop, pair, RONDO_STREAM_PASS_FDS));
  assert_ok(pipe(ends));
  assert_int_equal(write(ends[1], "inside", 6), 6);
  if (bytes_ahead) assert_ok(rondo_write(pair[0], filler, bytes_ahead, NULL, NULL));
  assert_ok(rondo_write_with_fd(pair[0], "x", 1, ends[0], NULL, NULL));
  close(ends[0]);
  assert_ok(rondo_read_start(pair[1], read_received_pipe, NULL));
  assert_ok(rondo_run(loop));
  assert_log("[inside]");
  struct pollfd writer = {.fd = ends[1]};
  assert_int_equal(poll(&writer, 1, 0), 1); /* no copy of the read end is left */
  close(ends[1]);
}

static void a_descriptor_may_be_closed_as_soon_as_it_is_written(void **state) {
  pass_a_pipe_after(*state, 0);
  pass_a_pipe_after(*state, 1 << 20);
}

static void a_descriptor_that_could_not_arrive_is_refused(void **state) {
  rondo_handle *plain[2], *passing[2];
  assert_ok(rondo_unix_pair(*state, plain, 0));
  assert_ok(rondo_unix_pair(*state, passing, RONDO_STREAM_PASS_FDS));
  assert_int_equal(rondo_write_with_fd(plain[0], "x", 1, STDERR_FILENO, NULL, NULL), -EINVAL);
  assert_int_equal(rondo_write_with_fd(passing[0], "", 0, STDERR_FILENO, NULL, NULL), -EINVAL);
  assert_int_equal(rondo_write_with_fd(passing[0], "x", 1, -1, NULL, NULL), -EBADF);
}

static void only_pipes_and_sockets_open(void **state) {
  rondo_handle *stream;
  int file = open(temp_file("file", ""), O_RDONLY), ends[2];
  assert_ok(pipe(ends));
  assert_int_equal(rondo_pipe_open(*state, &stream, file, 0), -EINVAL);
  assert_int_equal(rondo_pipe_open(*state, &stream, ends[0], RONDO_STREAM_PASS_FDS), -ENOTSOCK);
  assert_ok(rondo_pipe_open(*state, &stream, ends[0], RONDO_STREAM_BORROWED));
  assert_ok(rondo_close(stream, NULL, NULL));
  assert_ok(rondo_run(*state));
  assert_ok(close(ends[0]));
  close(ends[1]);
  close(file);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      loop_test(a_path_is_served_and_then_removed),
      loop_test(an_abstract_name_may_fill_the_limit_but_not_pass_it),
      loop_test(a_failed_connect_is_reported_in_the_pending_phase),
      loop_test(a_listener_removes_no_file_but_its_own),
      loop_test(a_descriptor_may_be_closed_as_soon_as_it_is_written),
      loop_test(a_descriptor_that_could_not_arrive_is_refused),
      loop_test(only_pipes_and_sockets_open),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
