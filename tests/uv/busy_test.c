/* Input that was left unread is reported again, and input that was read is not. Where that fails,
 * these tests hang. */
#include <unistd.h>

#include "busy_connection.h"

static uv_tcp_t connection;
static ssize_t received;
static int peer;

static void count(uv_stream_t *stream, ssize_t size) {
  (void)stream;
  received += size;
}

static void run_until_received(ssize_t size) {
  while (received < size) uv_run(connection.loop, UV_RUN_ONCE);
}

static void send_more(uv_stream_t *stream, ssize_t size) {
  count(stream, size);
  on_busy_read = count;
  assert_int_equal(write(peer, "x", 1), 1);
}

/* A child that gets the socket as a standard stream makes it blocking for its parent too. */
static void a_blocking_socket_does_not_hold_the_loop(void **state) {
  static const char full[BUSY_BUFFER_SIZE];
  peer = open_busy_connection(*state, &connection);
  assert_ok(uv_stream_set_blocking((uv_stream_t *)&connection, 1));
  received = 0;
  on_busy_read = send_more;
  assert_int_equal(write(peer, full, sizeof full), sizeof full);
  run_until_received(sizeof full + 1);
  assert_int_equal(uv_run(*state, UV_RUN_NOWAIT), 1);
  assert_int_equal(received, sizeof full + 1);
  close(peer);
}

static void wait_for_the_rest(uv_stream_t *stream, ssize_t size) {
  count(stream, size);
  on_busy_read = count;
  run_until_received(BUSY_BUFFER_SIZE + 1);
  log_event("%zd", received);
}

static void a_run_from_a_read_callback_gets_the_rest_of_the_input(void **state) {
  static const char bytes[BUSY_BUFFER_SIZE + 1];
  peer = open_busy_connection(*state, &connection);
  received = 0;
  on_busy_read = wait_for_the_rest;
  assert_int_equal(write(peer, bytes, sizeof bytes), sizeof bytes);
  run_until_received(sizeof bytes);
  assert_log("17");
  close(peer);
}

/* uv_tcp_open takes any socket, and on this kind a short read leaves input behind. */
static void a_socket_of_messages_gives_them_all(void **state) {
  int ends[2];
  assert_ok(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends));
  make_busy(*state, &connection, ends[0], ends[1]);
  received = 0;
  on_busy_read = count;
  for (int i = 0; i < 3; i++) assert_int_equal(write(ends[1], "x", 1), 1);
  run_until_received(3);
  assert_int_equal(received, 3);
  close(ends[1]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      uv_test(a_blocking_socket_does_not_hold_the_loop),
      uv_test(a_run_from_a_read_callback_gets_the_rest_of_the_input),
      uv_test(a_socket_of_messages_gives_them_all),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
