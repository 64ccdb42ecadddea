/* IPv6 multicast, which loopback does not carry. The tests run in a network namespace of their own,
 * on a tunnel that leads nowhere. */
#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "support/uv_fixture.h"

#define TUNNEL "group0"
#define GROUP "ff12::7"
#define INTERFACE "::%" TUNNEL
#define SOURCE "fd00::1"

enum { PORT = 7000, CANNOT_RUN = 77 };

static uv_udp_t member, sender;

static struct sockaddr *address_of(const char *host, int port) {
  static struct sockaddr_in6 address;
  assert_ok(uv_ip6_addr(host, port, &address));
  return (struct sockaddr *)&address;
}

static bool enter_namespace(void) {
  if (unshare(CLONE_NEWNET)) return false;
  int tunnel = open("/dev/net/tun", O_RDWR), control = socket(AF_INET6, SOCK_DGRAM, 0);
  if (ioctl(tunnel, TUNSETIFF, &(struct ifreq){.ifr_name = TUNNEL, .ifr_flags = IFF_TUN}) ||
      ioctl(control, SIOCSIFFLAGS, &(struct ifreq){.ifr_name = "lo", .ifr_flags = IFF_UP}) ||
      ioctl(control, SIOCSIFFLAGS,
            &(struct ifreq){.ifr_name = TUNNEL, .ifr_flags = IFF_UP | IFF_MULTICAST}))
    return false;
  struct {
    struct in6_addr address;
    uint32_t prefix, interface;
  } request = {((struct sockaddr_in6 *)address_of(SOURCE, 0))->sin6_addr, 64,
               if_nametoindex(TUNNEL)};
  if (ioctl(control, SIOCSIFADDR, &request)) return false;
  /* The kernel takes a moment to confirm an address. */
  while (bind(control, address_of(SOURCE, 0), sizeof(struct sockaddr_in6))) sched_yield();
  return true;
}

static void supply(uv_handle_t *handle, size_t size, uv_buf_t *buffer) {
  (void)handle, (void)size;
  static char bytes[16];
  *buffer = uv_buf_init(bytes, sizeof bytes);
}

static void log_until_the_end(uv_udp_t *handle, ssize_t size, const uv_buf_t *buffer,
                              const struct sockaddr *from, unsigned flags) {
  (void)from, (void)flags;
  if (size > 0) log_event("%.*s", (int)size, buffer->base);
  if (size > 0 && buffer->base[0] == '.') uv_udp_recv_stop(handle);
}

static void open_both(uv_loop_t *loop) {
  assert_ok(uv_udp_init(loop, &member));
  assert_ok(uv_udp_bind(&member, address_of("::", PORT), 0));
  assert_ok(uv_udp_init(loop, &sender));
  assert_ok(uv_udp_bind(&sender, address_of(SOURCE, 0), 0));
  assert_ok(uv_udp_set_multicast_interface(&sender, INTERFACE));
  assert_ok(uv_udp_set_multicast_ttl(&sender, 0));
}

static void send_text(char *text, const char *host) {
  uv_buf_t buffer = uv_buf_init(text, (unsigned)strlen(text));
  assert_int_equal(uv_udp_try_send(&sender, &buffer, 1, address_of(host, PORT)), buffer.len);
}

/* A datagram straight to the member marks the end. */
static void receive_all(uv_loop_t *loop) {
  send_text(".", SOURCE);
  assert_ok(uv_udp_recv_start(&member, supply, log_until_the_end));
  uv_run(loop, UV_RUN_DEFAULT);
}

static void only_a_member_gets_the_groups_datagrams(void **state) {
  skip_if_emulated("IP_MULTICAST_IF");
  open_both(*state);
  send_text("before", GROUP);
  assert_ok(uv_udp_set_membership(&member, GROUP, INTERFACE, UV_JOIN_GROUP));
  send_text("member", GROUP);
  assert_ok(uv_udp_set_multicast_loop(&sender, 0));
  send_text("unlooped", GROUP);
  receive_all(*state);
  assert_ok(uv_udp_set_multicast_loop(&sender, 1));
  assert_ok(uv_udp_set_membership(&member, GROUP, INTERFACE, UV_LEAVE_GROUP));
  assert_int_equal(uv_udp_set_membership(&member, GROUP, INTERFACE, UV_LEAVE_GROUP),
                   UV_EADDRNOTAVAIL);
  send_text("after", GROUP);
  receive_all(*state);
  assert_log("member . .");
}

static int set_source(const char *source, uv_membership membership) {
  return uv_udp_set_source_membership(&member, GROUP, INTERFACE, source, membership);
}

static void a_member_may_name_its_sources(void **state) {
  skip_if_emulated("IP_MULTICAST_IF");
  open_both(*state);
  assert_ok(set_source("fd00::2", UV_JOIN_GROUP));
  send_text("stranger", GROUP);
  receive_all(*state);
  assert_ok(set_source(SOURCE, UV_JOIN_GROUP));
  send_text("named", GROUP);
  receive_all(*state);
  assert_ok(set_source(SOURCE, UV_LEAVE_GROUP));
  send_text("dropped", GROUP);
  receive_all(*state);
  assert_log(". named . .");
  assert_int_equal(set_source("127.0.0.1", UV_JOIN_GROUP), UV_EINVAL);
}

int main(void) {
  if (!enter_namespace()) return CANNOT_RUN;
  const struct CMUnitTest tests[] = {
      uv_test(only_a_member_gets_the_groups_datagrams),
      uv_test(a_member_may_name_its_sources),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
