#include <limits.h>
#include <netinet/tcp.h>
#include <rondo/tcp.h>

#include "io/listener.h"
#include "io/stream.h"

enum { KNOWN_FLAGS = RONDO_TCP_IPV6_ONLY | RONDO_TCP_REUSE_PORT | RONDO_TCP_NO_DELAY };

static int set_option(int fd, int level, int name, unsigned value) {
  int number = value > INT_MAX ? INT_MAX : (int)value;
  return setsockopt(fd, level, name, &number, sizeof number) < 0 ? -errno : 0;
}

/* Gives the new stream's descriptor. */
static int open_socket(rondo_loop *loop, rondo_handle **stream, const rondo_address *address,
                       unsigned flags) {
  int error =
      rondo_address_length(address) ? rondo_stream_create(loop, stream, RONDO_KIND_TCP) : -EINVAL;
  if (error) return error;
  int fd = socket(address->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (fd < 0) {
    error = -errno;
    handle_discard(*stream);
    return error;
  }
  rondo_stream_open(*stream, fd, flags);
  return fd;
}

/* Hands the stream to the caller, or undoes open_socket. */
static int conclude(rondo_handle **out, rondo_handle *stream, int error) {
  if (error) {
    stream->type->stop(stream);
    handle_discard(stream);
  } else {
    *out = stream;
  }
  return error;
}

static int bind_listener(int fd, const rondo_address *address, unsigned flags) {
  int error = set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
  if (!error && flags & RONDO_TCP_REUSE_PORT) error = set_option(fd, SOL_SOCKET, SO_REUSEPORT, 1);
  if (!error && flags & RONDO_TCP_NO_DELAY) error = set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
  if (!error && address->any.sa_family == AF_INET6)
    error = set_option(fd, IPPROTO_IPV6, IPV6_V6ONLY, (flags & RONDO_TCP_IPV6_ONLY) != 0);
  if (!error && bind(fd, &address->any, rondo_address_length(address)) < 0) error = -errno;
  return error;
}

int rondo_tcp_listen(rondo_loop *loop, rondo_handle **out, const rondo_address *address,
                     unsigned flags, rondo_connection_fn fn, void *context) {
  if (!out || !fn || flags & ~(unsigned)KNOWN_FLAGS) return -EINVAL;
  rondo_handle *listener;
  int fd = open_socket(loop, &listener, address, 0);
  if (fd < 0) return fd;
  int error = bind_listener(fd, address, flags);
  /* The kernel cuts the backlog down to net.core.somaxconn. */
  if (!error) error = listener_start_connections(listener, INT_MAX, 0, fn, context);
  return conclude(out, listener, error);
}

int rondo_tcp_connect(rondo_loop *loop, rondo_handle **out, const rondo_address *address,
                      rondo_status_fn done, void *context) {
  if (!out) return -EINVAL;
  rondo_handle *stream;
  int fd = open_socket(loop, &stream, address, RONDO_STREAM_READABLE | RONDO_STREAM_WRITABLE);
  if (fd < 0) return fd;
  socklen_t length = rondo_address_length(address);
  return conclude(out, stream, rondo_stream_connect(stream, &address->any, length, done, context));
}

static int tcp_fd(const rondo_handle *stream) {
  int error = rondo_handle_kind(stream) == RONDO_KIND_TCP ? handle_check_any(stream) : -EINVAL;
  return error ? error : rondo_handle_fd(stream);
}

int rondo_tcp_set_no_delay(rondo_handle *stream, bool on) {
  int fd = tcp_fd(stream);
  return fd < 0 ? fd : set_option(fd, IPPROTO_TCP, TCP_NODELAY, on);
}

int rondo_tcp_set_keep_alive(rondo_handle *stream, unsigned idle_seconds, unsigned interval_seconds,
                             unsigned probes) {
  int fd = tcp_fd(stream);
  int error = fd < 0 ? fd : set_option(fd, SOL_SOCKET, SO_KEEPALIVE, idle_seconds != 0);
  if (error || !idle_seconds) return error;
  error = set_option(fd, IPPROTO_TCP, TCP_KEEPIDLE, idle_seconds);
  if (!error) error = set_option(fd, IPPROTO_TCP, TCP_KEEPINTVL, interval_seconds);
  return error ? error : set_option(fd, IPPROTO_TCP, TCP_KEEPCNT, probes);
}

int rondo_tcp_set_reset_on_close(rondo_handle *stream) {
  int fd = tcp_fd(stream);
  if (fd < 0) return fd;
  struct linger at_once = {.l_onoff = 1, .l_linger = 0};
  return setsockopt(fd, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once) < 0 ? -errno : 0;
}
