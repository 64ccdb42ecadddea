#include <limits.h>
#include <netinet/tcp.h>
#include <rondo/tcp.h>

#include "io/listener.h"
#include "io/stream_adopt.h"
#include "os/socket_option.h"

enum { KNOWN_FLAGS = RONDO_TCP_IPV6_ONLY | RONDO_TCP_REUSE_PORT | RONDO_TCP_NO_DELAY };

static int open_socket(rondo_loop *loop, rondo_handle **stream, const rondo_address *address,
                       unsigned flags) {
  int error = rondo_address_length(address) ? loop_check(loop) : -EINVAL;
  return error ? error : stream_with_socket(loop, stream, address->any.sa_family, flags);
}

static int bind_listener(int fd, const rondo_address *address, unsigned flags) {
  int error = socket_set(fd, SOL_SOCKET, SO_REUSEADDR, 1);
  if (!error && flags & RONDO_TCP_REUSE_PORT) error = socket_set(fd, SOL_SOCKET, SO_REUSEPORT, 1);
  if (!error && flags & RONDO_TCP_NO_DELAY) error = socket_set(fd, IPPROTO_TCP, TCP_NODELAY, 1);
  if (!error && address->any.sa_family == AF_INET6)
    error = socket_set(fd, IPPROTO_IPV6, IPV6_V6ONLY, (flags & RONDO_TCP_IPV6_ONLY) != 0);
  if (!error && bind(fd, &address->any, rondo_address_length(address)) < 0) error = -errno;
  return error;
}

int rondo_tcp_listen(rondo_loop *loop, rondo_handle **out, const rondo_address *address,
                     unsigned flags, rondo_connection_fn fn, void *context) {
  if (!out || !fn || flags & ~(unsigned)KNOWN_FLAGS) return -EINVAL;
  rondo_handle *listener = NULL;
  int error = open_socket(loop, &listener, address, 0);
  if (!error) error = bind_listener(rondo_handle_fd(listener), address, flags);
  /* The kernel cuts the backlog down to net.core.somaxconn. */
  if (!error) error = listener_start_connections(listener, INT_MAX, 0, fn, context);
  return stream_hand_over(error, listener, out);
}

int rondo_tcp_connect(rondo_loop *loop, rondo_handle **out, const rondo_address *address,
                      rondo_status_fn done, void *context) {
  if (!out) return -EINVAL;
  rondo_handle *stream = NULL;
  int error = open_socket(loop, &stream, address, RONDO_STREAM_READABLE | RONDO_STREAM_WRITABLE);
  if (error) return error;
  socklen_t length = rondo_address_length(address);
  error = rondo_stream_connect(stream, &address->any, length, done, context);
  return stream_hand_over(error, stream, out);
}

static int tcp_fd(const rondo_handle *stream) {
  int error = rondo_handle_kind(stream) == RONDO_KIND_TCP ? handle_check_any(stream) : -EINVAL;
  return error ? error : rondo_handle_fd(stream);
}

int rondo_tcp_set_no_delay(rondo_handle *stream, bool on) {
  int fd = tcp_fd(stream);
  return fd < 0 ? fd : socket_set(fd, IPPROTO_TCP, TCP_NODELAY, on);
}

int rondo_tcp_set_keep_alive(rondo_handle *stream, unsigned idle_seconds, unsigned interval_seconds,
                             unsigned probes) {
  int fd = tcp_fd(stream);
  int error = fd < 0 ? fd : socket_set(fd, SOL_SOCKET, SO_KEEPALIVE, idle_seconds != 0);
  if (error || !idle_seconds) return error;
  error = socket_set(fd, IPPROTO_TCP, TCP_KEEPIDLE, idle_seconds);
  if (!error) error = socket_set(fd, IPPROTO_TCP, TCP_KEEPINTVL, interval_seconds);
  return error ? error : socket_set(fd, IPPROTO_TCP, TCP_KEEPCNT, probes);
}

int rondo_tcp_set_reset_on_close(rondo_handle *stream) {
  int fd = tcp_fd(stream);
  if (fd < 0) return fd;
  struct linger at_once = {.l_onoff = 1, .l_linger = 0};
  return setsockopt(fd, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once) < 0 ? -errno : 0;
}
