#include <errno.h>
#include <rondo/private/layer.h>
#include <string.h>
#include <unistd.h>

#include "support/loop_fixture.h"

typedef struct endpoint {
  rondo_handle *socket;
  rondo_address address;
} endpoint;

static rondo_address address_of(const char *host, int port) {
  rondo_address address;
  assert_ok(rondo_address_parse(&address, host, port));
  return address;
}

static endpoint open_on(rondo_loop *loop, const char *host, unsigned flags) {
  endpoint made = {.address = address_of(host, 0)};
  int error = rondo_udp_open(loop, &made.socket, &made.address, flags);
  if (error == -EADDRNOTAVAIL || error == -EAFNOSUPPORT) skip();
  assert_ok(error);
  assert_ok(rondo_local_address(made.socket, &made.address));
  return made;
}

static endpoint open_local(rondo_loop *loop) { return open_on(loop, "127.0.0.1", 0); }

static void send_text(endpoint from, const char *text, const rondo_address *to) {
  assert_ok(rondo_udp_send(from.socket, text, strlen(text), to, NULL, NULL));
}

static void log_and_stop(void *context, rondo_handle *socket, const rondo_datagram *datagram) {
  (void)context;
  if (datagram->status)
    log_event("%s", strerrorname_np(-datagram->status));
  else
    log_event("[%.*s]", (int)datagram->size, datagram->data);
  rondo_udp_receive_stop(socket);
}

static void receive_one(endpoint receiver) {
  assert_ok(rondo_udp_receive_start(receiver.socket, log_and_stop, NULL));
  assert_ok(rondo_run(rondo_handle_loop(receiver.socket)));
}

static void echo_once(void *context, rondo_handle *socket, const rondo_datagram *datagram) {
  (void)context;
  assert_ok(rondo_udp_send(socket, datagram->data, datagram->size, datagram->from, NULL, NULL));
  rondo_udp_receive_stop(socket);
}

static void round_trip(rondo_loop *loop, const char *host) {
  endpoint server = open_on(loop, host, 0), client = open_on(loop, host, 0);
  assert_ok(rondo_udp_receive_start(server.socket, echo_once, NULL));
  send_text(client, "ping", &server.address);
  receive_one(client);
  assert_log("[ping]");
}

static void a_reply_reaches_an_ipv4_sender(void **state) { round_trip(*state, "127.0.0.1"); }

static void a_reply_reaches_an_ipv6_sender(void **state) { round_trip(*state, "::1"); }

static void a_stop_in_the_middle_of_a_batch_loses_nothing(void **state) {
  endpoint socket = open_local(*state);
  const char *texts[] = {"a", "", "c", "left over"};
  for (int i = 0; i < 4; i++) send_text(socket, texts[i], &socket.address);
  for (int i = 0; i < 3; i++) receive_one(socket);
  assert_log("[a] [] [c]");
}

static void count_in_order(void *count, rondo_handle *socket, const rondo_datagram *datagram) {
  (void)socket;
  assert_int_equal(datagram->size, sizeof(int));
  assert_memory_equal(datagram->data, count, sizeof(int));
  ++*(int *)count;
}

static void a_big_batch_arrives_in_order_over_several_turns(void **state) {
  enum { COUNT = 100 };
  endpoint socket = open_local(*state);
  int numbers[COUNT], received = 0;
  struct iovec pieces[COUNT];
  rondo_message messages[COUNT];
  for (int i = 0; i < COUNT; i++) {
    numbers[i] = i;
    pieces[i] = (struct iovec){&numbers[i], sizeof(int)};
    messages[i] = (rondo_message){&pieces[i], 1, &socket.address};
  }
  assert_int_equal(rondo_udp_try_send(socket.socket, messages, COUNT), COUNT);
  assert_ok(rondo_udp_receive_start(socket.socket, count_in_order, &received));
  rondo_run_turn(*state, true);
  assert_in_range(received, 1, COUNT - 1);
  while (received < COUNT) rondo_run_turn(*state, true);
}

static void log_status(void *loop, int status) {
  log_event("%s:%s", rondo_phase_name(rondo_loop_phase(loop)),
            status ? strerrorname_np(-status) : "ok");
}

static void what_ends_at_once_is_reported_in_the_pending_phase(void **state) {
  static const char too_big[RONDO_DATAGRAM_MAX + 1];
  endpoint socket = open_local(*state);
  const rondo_address *to = &socket.address;
  assert_ok(rondo_udp_send(socket.socket, "x", 1, to, log_status, *state));
  assert_ok(rondo_udp_send(socket.socket, too_big, sizeof too_big, to, log_status, *state));
  assert_ok(rondo_udp_send(socket.socket, "x", 1, NULL, log_status, *state));
  assert_int_equal(rondo_udp_send(socket.socket, too_big, sizeof too_big, to, NULL, NULL),
                   -EMSGSIZE);
  assert_log("");
  assert_ok(rondo_run(*state));
  assert_log("pending:ok pending:EMSGSIZE pending:EDESTADDRREQ");
}

/* Loopback UDP drops what finds no room, but a Unix datagram socket pushes back. */
static void adopt_pair(rondo_loop *loop, rondo_handle *sockets[2]) {
  int ends[2];
  assert_ok(socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, ends));
  for (int i = 0; i < 2; i++) {
    assert_ok(rondo_udp_create(loop, &sockets[i]));
    assert_ok(rondo_udp_adopt(sockets[i], ends[i]));
  }
}

static int send_until_some_wait(rondo_handle *socket) {
  int count = 0;
  for (; rondo_udp_send_queued(socket) < 50; count++)
    assert_ok(rondo_udp_send(socket, &count, sizeof count, NULL, NULL, NULL));
  return count;
}

static void datagrams_wait_in_order_for_room(void **state) {
  rondo_handle *pair[2];
  adopt_pair(*state, pair);
  int sent = send_until_some_wait(pair[0]), received = 0;
  assert_int_equal(rondo_udp_try_send(pair[0], &(rondo_message){0}, 1), -EAGAIN);
  assert_ok(rondo_udp_receive_start(pair[1], count_in_order, &received));
  while (received < sent) rondo_run_turn(*state, true);
  assert_ok(rondo_udp_receive_stop(pair[1]));
  assert_ok(rondo_run(*state));
  assert_false(rondo_is_active(pair[0]));
}

static void closing_cancels_the_sends_that_wait(void **state) {
  rondo_handle *pair[2];
  adopt_pair(*state, pair);
  assert_ok(rondo_udp_send(pair[0], "x", 1, NULL, log_status, *state));
  send_until_some_wait(pair[0]);
  assert_ok(rondo_udp_send(pair[0], "x", 1, NULL, log_status, *state));
  assert_ok(rondo_close(pair[0], log_text, "closed"));
  assert_ok(rondo_run(*state));
  assert_log("close:ok close:ECANCELED closed");
}

static void a_connected_socket_hears_only_its_peer(void **state) {
  endpoint socket = open_local(*state), peer = open_local(*state), stranger = open_local(*state);
  assert_ok(rondo_udp_connect(socket.socket, &peer.address));
  send_text(stranger, "stranger", &socket.address);
  send_text(peer, "peer", &socket.address);
  receive_one(socket);
  assert_ok(rondo_close(peer.socket, NULL, NULL));
  send_text(socket, "anyone?", NULL);
  receive_one(socket);
  assert_log("[peer] ECONNREFUSED");
  assert_ok(rondo_udp_connect(socket.socket, NULL));
  assert_int_equal(rondo_peer_address(socket.socket, &peer.address), -ENOTCONN);
}

static void log_report(void *context, rondo_handle *socket, const rondo_datagram *datagram) {
  if (datagram->flags & RONDO_DATAGRAM_REPORT) log_and_stop(context, socket, datagram);
}

static void icmp_errors_are_reported_on_request(void **state) {
  endpoint socket = open_on(*state, "127.0.0.1", RONDO_UDP_REPORT_ERRORS);
  endpoint gone = open_local(*state);
  assert_ok(rondo_close(gone.socket, NULL, NULL));
  send_text(socket, "anyone?", &gone.address);
  assert_ok(rondo_udp_receive_start(socket.socket, log_report, NULL));
  assert_ok(rondo_run(*state));
  assert_log("ECONNREFUSED");
}

static void a_port_is_taken_until_the_close(void **state) {
  endpoint first = open_local(*state);
  rondo_handle *second;
  assert_ok(rondo_udp_receive_start(first.socket, log_and_stop, NULL));
  rondo_run_turn(*state, false);
  assert_int_equal(rondo_udp_open(*state, &second, &first.address, 0), -EADDRINUSE);
  assert_ok(rondo_close(first.socket, NULL, NULL));
  assert_ok(rondo_udp_open(*state, &second, &first.address, 0));
  assert_ok(rondo_run(*state));
}

static void a_member_gets_the_groups_datagrams_on_loopback(void **state) {
  skip_if_emulated("IP_MULTICAST_IF");
  endpoint member = open_on(*state, "239.255.0.7", 0), sender = open_local(*state);
  const rondo_address *loopback = &sender.address;
  assert_ok(rondo_udp_join(member.socket, &member.address, loopback, loopback));
  assert_ok(rondo_udp_set_multicast_interface(sender.socket, loopback));
  assert_ok(rondo_udp_set(sender.socket, RONDO_UDP_MULTICAST_TTL, 0));
  send_text(sender, "all", &member.address);
  receive_one(member);
  assert_log("[all]");
  assert_ok(rondo_udp_leave(member.socket, &member.address, loopback, NULL));
  assert_int_equal(rondo_udp_leave(member.socket, &member.address, loopback, NULL), -EADDRNOTAVAIL);
}

static void bad_arguments_are_refused(void **state) {
  endpoint socket = open_local(*state);
  rondo_handle *other;
  rondo_address ipv6_group = address_of("ff01::7", 0);
  assert_int_equal(rondo_udp_set(socket.socket, RONDO_UDP_TTL, 0), -EINVAL);
  assert_int_equal(rondo_udp_set(socket.socket, RONDO_UDP_MULTICAST_TTL, 256), -EINVAL);
  assert_int_equal(rondo_udp_join(socket.socket, &ipv6_group, &socket.address, NULL), -EINVAL);
  assert_int_equal(rondo_udp_open(*state, &other, &socket.address, RONDO_UDP_IPV6_ONLY), -EINVAL);
  assert_ok(rondo_udp_create(*state, &other));
  assert_int_equal(rondo_udp_receive_start(other, log_and_stop, NULL), -EBADF);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      loop_test(a_reply_reaches_an_ipv4_sender),
      loop_test(a_reply_reaches_an_ipv6_sender),
      loop_test(a_stop_in_the_middle_of_a_batch_loses_nothing),
      loop_test(a_big_batch_arrives_in_order_over_several_turns),
      loop_test(what_ends_at_once_is_reported_in_the_pending_phase),
      loop_test(datagrams_wait_in_order_for_room),
      loop_test(closing_cancels_the_sends_that_wait),
      loop_test(a_connected_socket_hears_only_its_peer),
      loop_test(icmp_errors_are_reported_on_request),
      loop_test(a_port_is_taken_until_the_close),
      loop_test(a_member_gets_the_groups_datagrams_on_loopback),
      loop_test(bad_arguments_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
