/* Listening, connecting and closing. */
#include <errno.h>
#include <fcntl.h>
#include <rondo/private/layer.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "support/child.h"
#include "support/connection.h"
#include "support/loop_fixture.h"

static rondo_loop *loop;
static rondo_handle *listener;

static void log_status(void *name, int status) {
  log_event("%s:%s:%s", (char *)name, status ? strerrorname_np(-status) : "ok",
            rondo_phase_name(rondo_loop_phase(loop)));
}

static void log_write(void *name, int status, size_t written) {
  log_status(name, status);
  log_event("%zu", written);
}

static void echo(void *unused, rondo_handle *stream, const char *data, ssize_t size) {
  (void)unused;
  if (size > 0)
    assert_ok(rondo_write(stream, data, (size_t)size, NULL, NULL));
  else
    rondo_close(stream, NULL, NULL);
}

static void serve_one(void *unused, rondo_handle *stream, int status) {
  (void)unused;
  assert_ok(status);
  assert_ok(rondo_read_start(stream, echo, NULL));
  rondo_close(listener, NULL, NULL);
}

static void log_until_end(void *unused, rondo_handle *stream, const char *data, ssize_t size) {
  (void)unused;
  if (size > 0)
    log_event("%.*s", (int)size, data);
  else
    rondo_close(stream, log_text, size ? (char *)strerrorname_np((int)-size) : "end");
}

static void round_trip(const char *host) {
  rondo_address address;
  assert_ok(rondo_address_parse(&address, host, 0));
  int error = rondo_tcp_listen(loop, &listener, &address, 0, serve_one, NULL);
  if (error == -EADDRNOTAVAIL || error == -EAFNOSUPPORT) skip();
  assert_ok(rondo_local_address(listener, &address));
  char text[RONDO_HOST_SIZE];
  assert_ok(rondo_address_host(&address, text, sizeof text));
  assert_string_equal(text, host);

  rondo_handle *client;
  assert_ok(rondo_tcp_connect(loop, &client, &address, log_status, "connect"));
  assert_ok(rondo_write(client, "hello", 5, log_write, "write"));
  assert_ok(rondo_shutdown(client, log_status, "shutdown"));
  assert_int_equal(rondo_write(client, "late", 4, NULL, NULL), -EPIPE);
  assert_ok(rondo_read_start(client, log_until_end, NULL));
  assert_ok(rondo_run(loop));
  assert_log("connect:ok:poll write:ok:poll 5 shutdown:ok:poll hello end");
}

static void bytes_go_there_and_back_over_ipv4(void **state) {
  loop = *state;
  round_trip("127.0.0.1");
}

static void bytes_go_there_and_back_over_ipv6(void **state) {
  loop = *state;
  round_trip("::1");
}

static void a_bad_address_is_refused(void **state) {
  (void)state;
  rondo_address address;
  const char *hosts[] = {"", "localhost", "1.2.3", "256.0.0.1", "::1::", "127.0.0.1%lo"};
  for (size_t i = 0; i < sizeof hosts / sizeof *hosts; i++)
    assert_int_equal(rondo_address_parse(&address, hosts[i], 1), -EINVAL);
  assert_int_equal(rondo_address_parse(&address, "::1", 65536), -EINVAL);
  assert_int_equal(rondo_address_parse(&address, "fe80::1%no-such", 1), -ENODEV);
  assert_ok(rondo_address_parse(&address, "fe80::1%lo", 80));
  assert_int_equal(rondo_address_port(&address), 80);
  assert_int_equal(rondo_address_host(&address, (char[4]){0}, 4), -ENOSPC);
}

static rondo_address listen_anywhere(rondo_connection_fn fn, void *context) {
  rondo_address address = loopback(0);
  assert_ok(rondo_tcp_listen(loop, &listener, &address, 0, fn, context));
  assert_ok(rondo_local_address(listener, &address));
  return address;
}

static void a_listener_keeps_the_loop_alive_and_its_port_until_close_returns(void **state) {
  loop = *state;
  rondo_address address = listen_anywhere(serve_one, NULL);
  for (int turn = 0; turn < 500; turn++) assert_int_equal(rondo_run_turn(loop, false), 1);
  rondo_handle *second;
  assert_int_equal(rondo_tcp_listen(loop, &second, &address, 0, serve_one, NULL), -EADDRINUSE);
  rondo_close(listener, NULL, NULL);
  assert_ok(rondo_tcp_listen(loop, &second, &address, 0, serve_one, NULL));
  rondo_unref(second);
  assert_ok(rondo_run(loop));
}

static void a_refused_connect_arrives_in_poll_and_cancels_the_writes(void **state) {
  loop = *state;
  rondo_address address = listen_anywhere(serve_one, NULL);
  rondo_close(listener, NULL, NULL);
  rondo_handle *client;
  assert_ok(rondo_tcp_connect(loop, &client, &address, log_status, "connect"));
  assert_ok(rondo_write(client, "x", 1, log_write, "write"));
  assert_log("");
  rondo_run(loop);
  assert_log("connect:ECONNREFUSED:poll write:ECANCELED:poll 0");
}

static void an_error_that_comes_at_once_is_delivered_in_the_pending_phase(void **state) {
  loop = *state;
  rondo_handle *stream;
  assert_ok(rondo_stream_create(loop, &stream, RONDO_KIND_TCP));
  assert_ok(rondo_stream_open(stream, socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0),
                              RONDO_STREAM_WRITABLE));
  assert_ok(rondo_write(stream, "x", 1, log_write, "write"));
  rondo_run(loop);
  rondo_address address = loopback(1);
  assert_ok(rondo_stream_connect(stream, &address.any, 1, log_status, "connect"));
  rondo_run(loop);
  assert_log("write:EPIPE:pending 0 connect:EINVAL:pending");
}

static void close_cancels_what_is_unfinished_before_its_own_callback(void **state) {
  loop = *state;
  rondo_address address = listen_anywhere(serve_one, NULL);
  rondo_handle *client;
  rondo_tcp_connect(loop, &client, &address, log_status, "connect");
  rondo_write(client, "x", 1, log_write, "write");
  rondo_shutdown(client, log_status, "shutdown");
  rondo_close(listener, NULL, NULL);
  rondo_close(client, log_text, "closed");
  rondo_run(loop);
  assert_log("connect:ECANCELED:close write:ECANCELED:close 0 shutdown:ECANCELED:close closed");
}

static void a_reset_reaches_the_peer(void **state) {
  connection pair = connection_open(*state);
  assert_ok(rondo_tcp_set_keep_alive(pair.stream, 10, 1, 3));
  assert_ok(rondo_tcp_set_reset_on_close(pair.stream));
  rondo_close(pair.stream, NULL, NULL);
  assert_int_equal(read(pair.peer, &(char){0}, 1), -1);
  assert_int_equal(errno, ECONNRESET);
  close(pair.peer);
  rondo_run(*state);
}

static void note_connection(void *status_out, rondo_handle *stream, int status) {
  if (stream) rondo_close(stream, NULL, NULL);
  *(int *)status_out = stream ? 1 : status;
}

static void exhaust_descriptors(void *unused) {
  (void)unused;
  int status = 0;
  assert_ok(rondo_loop_create(&loop, NULL));
  listen_anywhere(note_connection, &status);
  rondo_run_turn(loop, false);
  int refused = connect_to(listener), last = -1;
  assert_ok(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}));
  for (int fd; (fd = dup(refused)) >= 0;) last = fd;
  run_until(loop, &status);
  assert_int_equal(status, -EMFILE);
  assert_int_equal(read(refused, &(char){0}, 1), 0);
  status = 0;
  rondo_run_turn(loop, false);
  assert_int_equal(status, 0);

  for (int fd = last; fd > last - 8; fd--) close(fd);
  connect_to(listener);
  run_until(loop, &status);
  assert_int_equal(status, 1);
}

static void out_of_descriptors_a_listener_turns_clients_away_and_recovers(void **state) {
  (void)state;
  assert_child_passes(exhaust_descriptors, NULL);
}

static void count_connection(void *count, rondo_handle *stream, int status) {
  assert_ok(status);
  rondo_close(stream, NULL, NULL);
  ++*(int *)count;
}

static void a_flood_of_clients_gets_a_bounded_share_of_each_turn(void **state) {
  loop = *state;
  int accepted = 0, turns = 0;
  listen_anywhere(count_connection, &accepted);
  for (int i = 0; i < 120; i++) close(connect_to(listener));
  for (int before = 0; accepted < 120; before = accepted, turns++) {
    rondo_run_turn(loop, true);
    assert_in_range(accepted - before, 0, turns ? 32 : 1);
  }
  assert_in_range(turns, 4, 60);
}

/* A child that gets the socket as a standard stream makes it blocking for its parent too. */
static void a_busy_listener_that_blocks_does_not_hold_the_loop(void **state) {
  loop = *state;
  int accepted = 0;
  listen_anywhere(count_connection, &accepted);
  assert_ok(fcntl(rondo_handle_fd(listener), F_SETFL, 0));
  for (int i = 0; i < 12; i++) close(connect_to(listener));
  while (accepted < 12) rondo_run_turn(loop, true);
  assert_int_equal(accepted, 12);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      loop_test(bytes_go_there_and_back_over_ipv4),
      loop_test(bytes_go_there_and_back_over_ipv6),
      loop_test(a_bad_address_is_refused),
      loop_test(a_listener_keeps_the_loop_alive_and_its_port_until_close_returns),
      loop_test(a_refused_connect_arrives_in_poll_and_cancels_the_writes),
      loop_test(an_error_that_comes_at_once_is_delivered_in_the_pending_phase),
      loop_test(close_cancels_what_is_unfinished_before_its_own_callback),
      loop_test(a_reset_reaches_the_peer),
      loop_test(out_of_descriptors_a_listener_turns_clients_away_and_recovers),
      loop_test(a_flood_of_clients_gets_a_bounded_share_of_each_turn),
      loop_test(a_busy_listener_that_blocks_does_not_hold_the_loop),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
