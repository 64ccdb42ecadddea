#include <stdlib.h>

#include "support/uv_fixture.h"

static uv_tcp_t server, client, accepted;
static uv_connect_t connecting;
static uv_shutdown_t shutting;
static uv_write_t writing;
static struct sockaddr_in address;

static void log_status(const char *name, int status) {
  log_event("%s:%s", name, status ? uv_err_name(status) : "ok");
}

static void on_connect(uv_connect_t *request, int status) {
  assert_ptr_equal(request->handle, &client);
  log_status("connect", status);
}

static void on_write(uv_write_t *request, int status) {
  assert_int_equal(request->handle->write_queue_size, 0);
  log_status("write", status);
}

static void on_shutdown(uv_shutdown_t *request, int status) {
  assert_int_equal(request->type, UV_SHUTDOWN);
  log_status("shutdown", status);
}

static void lend(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  (void)handle;
  *buffer = uv_buf_init(malloc(suggested), (unsigned)suggested);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  if (size > 0) log_event("%.*s", (int)size, buffer->base);
  if (size < 0) log_event("%s:%d", uv_err_name((int)size), uv_is_active((uv_handle_t *)stream));
  free(buffer->base);
}

static void count_connection(uv_stream_t *listener, int status) {
  assert_ok(status);
  ++*(int *)listener->data;
}

static int connections;

static void listen_on_loopback(uv_loop_t *loop) {
  int length = sizeof address;
  connections = 0;
  server.data = &connections;
  assert_ok(uv_ip4_addr("127.0.0.1", 0, &address));
  assert_ok(uv_tcp_init(loop, &server));
  assert_ok(uv_tcp_bind(&server, (struct sockaddr *)&address, 0));
  assert_ok(uv_listen((uv_stream_t *)&server, 8, count_connection));
  assert_ok(uv_tcp_getsockname(&server, (struct sockaddr *)&address, &length));
  assert_ok(uv_tcp_init(loop, &client));
  assert_ok(uv_tcp_init(loop, &accepted));
}

static void connect_and_write(const uv_buf_t *buffers, unsigned count) {
  assert_ok(uv_tcp_connect(&connecting, &client, (struct sockaddr *)&address, on_connect));
  assert_int_equal(uv_try_write((uv_stream_t *)&client, buffers, count), UV_EAGAIN);
  assert_ok(uv_write(&writing, (uv_stream_t *)&client, buffers, count, on_write));
  assert_ok(uv_shutdown(&shutting, (uv_stream_t *)&client, on_shutdown));
}

static const uv_buf_t letters[] = {{"h", 1}, {"e", 1}, {"", 0}, {"l", 1}, {"l", 1}, {"o", 1}};

static void a_client_may_be_accepted_later(void **state) {
  listen_on_loopback(*state);
  connect_and_write(letters, 6);
  assert_int_equal(client.write_queue_size, 5);
  assert_false(uv_is_writable((uv_stream_t *)&client));
  while (!connections || client.shutdown_req) uv_run(*state, UV_RUN_ONCE);
  assert_ok(uv_accept((uv_stream_t *)&server, (uv_stream_t *)&accepted));
  assert_int_equal(uv_accept((uv_stream_t *)&server, (uv_stream_t *)&accepted), UV_EAGAIN);
  uv_close((uv_handle_t *)&server, NULL);
  int fd;
  assert_ok(uv_fileno((uv_handle_t *)&accepted, &fd));
  assert_int_equal(accepted.io_watcher.fd, fd);
  assert_ok(uv_read_start((uv_stream_t *)&accepted, lend, on_read));
  assert_int_equal(uv_read_start((uv_stream_t *)&accepted, lend, on_read), UV_EALREADY);
  uv_run(*state, UV_RUN_DEFAULT);
  assert_log("connect:ok write:ok shutdown:ok hello EOF:0");
}

static void close_cancels_the_requests(void **state) {
  listen_on_loopback(*state);
  connect_and_write(letters, 1);
  close_all_handles(*state);
  assert_log("connect:ECANCELED write:ECANCELED shutdown:ECANCELED");
}

static void an_address_in_use_is_reported_late(void **state) {
  listen_on_loopback(*state);
  assert_ok(uv_tcp_bind(&accepted, (struct sockaddr *)&address, 0));
  assert_int_equal(uv_listen((uv_stream_t *)&accepted, 8, count_connection), UV_EADDRINUSE);
  assert_ok(uv_tcp_bind(&client, (struct sockaddr *)&address, 0));
  assert_ok(uv_tcp_connect(&connecting, &client, (struct sockaddr *)&address, on_connect));
  struct sockaddr_in name;
  assert_int_equal(uv_tcp_getsockname(&client, (struct sockaddr *)&name, &(int){sizeof name}),
                   UV_EADDRINUSE);
  uv_run(*state, UV_RUN_NOWAIT);
  assert_log("connect:EADDRINUSE");
}

static void a_handle_without_a_socket_gives_errors(void **state) {
  assert_ok(uv_tcp_init(*state, &client));
  int fd, size = 0;
  assert_int_equal(uv_fileno((uv_handle_t *)&client, &fd), UV_EBADF);
  assert_int_equal(uv_send_buffer_size((uv_handle_t *)&client, &size), UV_EBADF);
  assert_int_equal(uv_write(&writing, (uv_stream_t *)&client, letters, 1, on_write), UV_EBADF);
  assert_int_equal(uv_shutdown(&shutting, (uv_stream_t *)&client, on_shutdown), UV_ENOTCONN);
  assert_int_equal(uv_read_start((uv_stream_t *)&client, lend, on_read), UV_ENOTCONN);
  assert_int_equal(uv_tcp_init_ex(*state, &server, AF_UNIX), UV_EINVAL);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      uv_test(a_client_may_be_accepted_later),
      uv_test(close_cancels_the_requests),
      uv_test(an_address_in_use_is_reported_late),
      uv_test(a_handle_without_a_socket_gives_errors),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
