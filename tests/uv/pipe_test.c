#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/temp_dir.h"
#include "support/uv_fixture.h"

static uv_pipe_t server, client;
static uv_connect_t connecting;

static void log_connect(uv_connect_t *request, int status) {
  (void)request;
  log_event("connect:%s", status ? uv_err_name(status) : "ok");
}

static void close_server(uv_stream_t *listener, int status) {
  assert_ok(status);
  uv_close((uv_handle_t *)listener, NULL);
}

static void a_bound_pipe_has_a_name_a_mode_and_a_file_until_it_closes(void **state) {
  const char *path = temp_path("socket");
  assert_ok(uv_pipe_init(*state, &server, 0));
  assert_int_equal(uv_pipe_bind(&server, temp_path("missing/socket")), UV_EACCES);
  assert_int_equal(uv_listen((uv_stream_t *)&server, 1, close_server), UV_EINVAL);
  uv_pipe_pending_instances(&server, 8);
  assert_ok(uv_pipe_bind(&server, path));
  assert_int_equal(uv_pipe_bind(&server, path), UV_EINVAL);

  char name[256];
  size_t size = strlen(path);
  assert_int_equal(uv_pipe_getsockname(&server, name, &size), UV_ENOBUFS);
  assert_ok(uv_pipe_getsockname(&server, name, &size));
  assert_string_equal(name, path);
  assert_int_equal(size, strlen(path));

  struct stat status;
  assert_ok(uv_pipe_chmod(&server, UV_READABLE | UV_WRITABLE));
  assert_ok(stat(path, &status));
  assert_int_equal(status.st_mode & 0666, 0666);
  close_all_handles(*state);
  assert_int_equal(stat(path, &status), -1);
}

static void chmod_adds_to_the_mode_until_libuv_1_51(void **state) {
  struct stat status;
  assert_ok(uv_pipe_init(*state, &server, 0));
  assert_ok(uv_pipe_bind(&server, temp_path("shared")));
  assert_ok(chmod(temp_path("shared"), 0700));
  assert_ok(uv_pipe_chmod(&server, UV_READABLE));
  assert_ok(stat(temp_path("shared"), &status));
  assert_int_equal(status.st_mode & 0777, uv_version() < 0x013300 ? 0744 : 0444);
}

static void a_failed_connect_reaches_its_callback(void **state) {
  assert_ok(uv_pipe_init(*state, &client, 0));
  uv_pipe_connect(&connecting, &client, temp_path("nobody"), log_connect);
  assert_log("");
  uv_run(*state, UV_RUN_DEFAULT);
  assert_log("connect:ENOENT");
  assert_false(uv_is_writable((uv_stream_t *)&client));
  assert_false(uv_is_readable((uv_stream_t *)&client));
}

static void abstract_names_keep_their_zero_bytes(void **state) {
  skip_without_rondo();
  char name[200] = "\0rondo\0", peer[200];
  size_t length = 7 + (size_t)sprintf(name + 7, "%d", getpid()), size = sizeof peer;
  assert_ok(uv_pipe_init(*state, &server, 0));
  assert_int_equal(uv_pipe_bind2(&server, name, sizeof name, UV_PIPE_NO_TRUNCATE), UV_EINVAL);
  assert_int_equal(uv_pipe_bind2(&server, name + 1, length, 0), UV_EINVAL);
  assert_ok(uv_pipe_bind2(&server, name, length, 0));
  assert_ok(uv_listen((uv_stream_t *)&server, 1, close_server));
  assert_ok(uv_pipe_init(*state, &client, 0));
  assert_ok(uv_pipe_connect2(&connecting, &client, name, length, 0, log_connect));
  assert_ok(uv_pipe_getpeername(&client, peer, &size));
  assert_int_equal(size, length);
  assert_memory_equal(peer, name, length);
  uv_run(*state, UV_RUN_DEFAULT);
  assert_log("connect:ok");
}

static void supply(uv_handle_t *handle, size_t size, uv_buf_t *buffer) {
  (void)handle, (void)size;
  static char bytes[16];
  *buffer = uv_buf_init(bytes, sizeof bytes);
}

static void stop_reading(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  (void)buffer;
  if (size) uv_read_stop(stream);
}

static void an_ipc_pipe_carries_a_handle(void **state) {
  static uv_udp_t sent, received;
  static uv_write_t writing;
  int ends[2];
  assert_ok(uv_socketpair(SOCK_STREAM, 0, ends, 0, 0));
  assert_ok(uv_pipe_init(*state, &server, 1));
  assert_ok(uv_pipe_init(*state, &client, 1));
  assert_ok(uv_pipe_open(&server, ends[0]));
  assert_ok(uv_pipe_open(&client, ends[1]));
  assert_ok(uv_udp_init_ex(*state, &sent, AF_INET));
  uv_buf_t byte = uv_buf_init("x", 1);
  assert_ok(uv_write2(&writing, (uv_stream_t *)&client, &byte, 1, (uv_stream_t *)&sent, NULL));
  assert_ok(uv_read_start((uv_stream_t *)&server, supply, stop_reading));
  uv_run(*state, UV_RUN_DEFAULT);

  assert_int_equal(uv_pipe_pending_count(&server), 1);
  assert_int_equal(uv_pipe_pending_type(&server), UV_UDP);
  assert_ok(uv_udp_init(*state, &received));
  assert_ok(uv_accept((uv_stream_t *)&server, (uv_stream_t *)&received));
  assert_ok(received.io_watcher.fd);
  assert_int_equal(uv_pipe_pending_count(&server), 0);
  assert_int_equal(uv_pipe_pending_type(&server), UV_UNKNOWN_HANDLE);
}

static void each_end_of_a_pipe_has_its_own_flags_and_direction(void **state) {
  int ends[2];
  assert_ok(uv_pipe(ends, 0, UV_NONBLOCK_PIPE));
  assert_false(fcntl(ends[0], F_GETFL) & O_NONBLOCK);
  assert_true(fcntl(ends[1], F_GETFL) & O_NONBLOCK);
  assert_ok(uv_pipe_init(*state, &client, 0));
  assert_ok(uv_pipe_open(&client, ends[0]));
  assert_true(uv_is_readable((uv_stream_t *)&client) && !uv_is_writable((uv_stream_t *)&client));
  close(ends[1]);
}

static void a_write_of_too_many_buffers_is_refused(void **state) {
  skip_without_rondo(); /* libuv 1.44 has no limit. */
  enum { MOST = 1024 * 1024 };
  static uv_buf_t buffers[MOST + 1];
  int ends[2];
  assert_ok(pipe(ends));
  assert_ok(uv_pipe_init(*state, &client, 0));
  assert_ok(uv_pipe_open(&client, ends[1]));
  buffers[0] = uv_buf_init("x", 1);
  assert_int_equal(uv_try_write((uv_stream_t *)&client, buffers, MOST + 1), UV_EINVAL);
  assert_int_equal(uv_try_write((uv_stream_t *)&client, buffers, MOST), 1);
  close(ends[0]);
}

static void give_byte(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  (void)handle, (void)suggested;
  static char bytes[2];
  *buffer = uv_buf_init(bytes, sizeof bytes);
}

static void log_data(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  (void)stream, (void)buffer;
  if (size > 0) log_text("data");
}

static void log_message(uv_async_t *handle) {
  (void)handle;
  log_text("message");
}

static void a_wake_up_and_data_come_in_the_order_they_were_sent(void **state) {
  static uv_async_t message;
  int ends[2];
  assert_ok(pipe(ends));
  assert_ok(uv_async_init(*state, &message, log_message));
  assert_ok(uv_pipe_init(*state, &client, 0));
  assert_ok(uv_pipe_open(&client, ends[0]));
  assert_ok(uv_read_start((uv_stream_t *)&client, give_byte, log_data));
  for (int round = 0; round < 4; round++) {
    uv_run(*state, UV_RUN_NOWAIT);
    if (round % 2 == 0) assert_ok(uv_async_send(&message));
    assert_int_equal(write(ends[1], "x", 1), 1);
    if (round % 2) assert_ok(uv_async_send(&message));
    uv_run(*state, UV_RUN_ONCE);
    assert_log(round % 2 ? "data message" : "message data");
  }
  close(ends[1]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      uv_test(a_wake_up_and_data_come_in_the_order_they_were_sent),
      uv_test(a_bound_pipe_has_a_name_a_mode_and_a_file_until_it_closes),
      uv_test(chmod_adds_to_the_mode_until_libuv_1_51),
      uv_test(a_failed_connect_reaches_its_callback),
      uv_test(abstract_names_keep_their_zero_bytes),
      uv_test(an_ipc_pipe_carries_a_handle),
      uv_test(each_end_of_a_pipe_has_its_own_flags_and_direction),
      uv_test(a_write_of_too_many_buffers_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
