#include <string.h>

#include "support/uv_fixture.h"

static uv_udp_t udp;
static struct sockaddr_in self;
static size_t buffer_size;

#define SELF ((struct sockaddr *)&self)

static void open_local(uv_loop_t *loop, unsigned flags) {
  int length = sizeof self;
  assert_ok(uv_ip4_addr("127.0.0.1", 0, &self));
  assert_ok(uv_udp_init_ex(loop, &udp, flags));
  assert_ok(uv_udp_bind(&udp, SELF, 0));
  assert_ok(uv_udp_getsockname(&udp, SELF, &length));
}

static int try_send(char *text, const struct sockaddr *to) {
  uv_buf_t buffer = uv_buf_init(text, (unsigned)strlen(text));
  return uv_udp_try_send(&udp, &buffer, 1, to);
}

static void supply(uv_handle_t *handle, size_t size, uv_buf_t *buffer) {
  (void)handle, (void)size;
  static char bytes[4 * 65536];
  *buffer = uv_buf_init(bytes, (unsigned)buffer_size);
}

/* Logs the bytes or "-" for none, and the flags. */
static void log_datagram(uv_udp_t *handle, ssize_t size, const uv_buf_t *buffer,
                         const struct sockaddr *from, unsigned flags) {
  if (size < 0)
    log_event("%s", uv_err_name((int)size));
  else
    log_event("%.*s/%u", from ? (int)size : 1, from ? buffer->base : "-", flags);
  if (!from && !flags) uv_udp_recv_stop(handle);
}

static void receive_all(size_t size) {
  buffer_size = size;
  assert_ok(uv_udp_recv_start(&udp, supply, log_datagram));
  assert_int_equal(uv_udp_recv_start(&udp, supply, log_datagram), UV_EALREADY);
  uv_run(udp.loop, UV_RUN_DEFAULT);
}

static void every_buffer_comes_back_and_a_short_one_says_so(void **state) {
  open_local(*state, AF_UNSPEC);
  assert_int_equal(try_send("abcdef", SELF), 6);
  assert_int_equal(try_send("", SELF), 0);
  receive_all(0);
  receive_all(4);
  assert_log("ENOBUFS abcd/2 /0 -/0");
}

static void a_batch_ends_with_a_callback_that_frees_it(void **state) {
  open_local(*state, AF_INET | UV_UDP_RECVMMSG);
  assert_true(uv_udp_using_recvmmsg(&udp));
  assert_ok(try_send("a", SELF));
  assert_ok(try_send("b", SELF));
  receive_all((size_t)4 * 65536);
  assert_log("a/8 b/8 -/16 -/0");
}

static void log_sent(uv_udp_send_t *request, int status) {
  log_event("%d:%zu,%zu", status, request->handle->send_queue_count,
            request->handle->send_queue_size);
}

static void sends_are_counted_until_their_callbacks(void **state) {
  static uv_udp_send_t requests[2];
  uv_buf_t pieces[6];
  for (int i = 0; i < 6; i++) pieces[i] = uv_buf_init("x", 1);
  open_local(*state, AF_UNSPEC);
  assert_ok(uv_udp_send(&requests[0], &udp, pieces, 1, SELF, log_sent));
  assert_ok(uv_udp_send(&requests[1], &udp, pieces, 6, SELF, log_sent));
  memset(pieces, 0, sizeof pieces);
  assert_int_equal(try_send("early", SELF), UV_EAGAIN);
  uv_run(*state, UV_RUN_DEFAULT);
  receive_all(16);
  assert_log("0:1,6 0:0,0 x/0 xxxxxx/0 -/0");
}

static void an_address_is_needed_exactly_when_not_connected(void **state) {
  open_local(*state, AF_UNSPEC);
  assert_int_equal(try_send("x", NULL), UV_EDESTADDRREQ);
  assert_int_equal(uv_udp_connect(&udp, NULL), UV_ENOTCONN);
  assert_ok(uv_udp_connect(&udp, SELF));
  assert_int_equal(uv_udp_connect(&udp, SELF), UV_EISCONN);
  assert_int_equal(try_send("x", SELF), UV_EISCONN);
  assert_int_equal(try_send("x", NULL), 1);
}

static void many_datagrams_go_in_one_call(void **state) {
  skip_without_rondo();
  enum { COUNT = 70 };
  uv_buf_t byte = uv_buf_init("x", 1), *buffers[COUNT];
  unsigned counts[COUNT];
  struct sockaddr *addresses[COUNT];
  for (int i = 0; i < COUNT; i++) buffers[i] = &byte, counts[i] = 1, addresses[i] = SELF;
  open_local(*state, AF_UNSPEC);
  assert_int_equal(uv_udp_try_send2(&udp, COUNT, buffers, counts, addresses, 0), COUNT);
  addresses[3] = NULL;
  assert_int_equal(uv_udp_try_send2(&udp, COUNT, buffers, counts, addresses, 0), 3);
}

static void options_check_their_values_and_need_a_socket(void **state) {
  assert_ok(uv_udp_init(*state, &udp));
  assert_int_equal(uv_udp_set_ttl(&udp, 0), UV_EINVAL);
  assert_int_equal(uv_udp_set_ttl(&udp, 1), UV_EBADF);
  assert_int_equal(uv_udp_set_membership(&udp, "group", NULL, UV_JOIN_GROUP), UV_EINVAL);
  assert_ok(uv_udp_set_membership(&udp, "239.255.0.7", "127.0.0.1", UV_JOIN_GROUP));
  assert_ok(uv_udp_set_ttl(&udp, 1));
  assert_int_equal(uv_udp_set_multicast_interface(&udp, "no address"), UV_EINVAL);
#ifndef RONDO_EMULATED /* qemu has no IP_MULTICAST_IF. */
  assert_ok(uv_udp_set_multicast_interface(&udp, "127.0.0.1"));
#endif
}

int main(void) {
  const struct CMUnitTest tests[] = {
      uv_test(every_buffer_comes_back_and_a_short_one_says_so),
      uv_test(a_batch_ends_with_a_callback_that_frees_it),
      uv_test(sends_are_counted_until_their_callbacks),
      uv_test(an_address_is_needed_exactly_when_not_connected),
      uv_test(many_datagrams_go_in_one_call),
      uv_test(options_check_their_values_and_need_a_socket),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
