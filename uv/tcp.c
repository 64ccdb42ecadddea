#include <errno.h>
#include <ifaddrs.h>
#include <rondo/private/layer.h>
#include <unistd.h>

#include "descriptor.h"
#include "node_work.h"
#include "stream.h"

/* Options that were set before there was a socket. */
enum { TCP_WANTS_NO_DELAY = STREAM_OWN_FLAG, TCP_WANTS_KEEP_ALIVE = STREAM_OWN_FLAG << 1 };

/* What libuv uses where the caller cannot say, or said it before there was a socket. */
enum { DEFAULT_IDLE_SECONDS = 60, DEFAULT_INTERVAL_SECONDS = 1, DEFAULT_PROBES = 10 };

enum { BOTH_WAYS = RONDO_STREAM_READABLE | RONDO_STREAM_WRITABLE };

/* Without TCP_NODELAY the kernel joins small writes by itself. With it rondo does, but only for
 * Node. JavaScript reaches the outside through libuv, so the layer can send what it holds before
 * anything else shows. A C program has the whole C library for that. */
static int set_no_delay(uv_tcp_t *tcp, bool on) {
  if (!on) rondo_stream_batch_writes(inner(tcp), false);
  int error = rondo_tcp_set_no_delay(inner(tcp), on);
  if (on && !error && program_is_node()) rondo_stream_batch_writes(inner(tcp), true);
  return error;
}

int layer_tcp_opened(uv_tcp_t *tcp) {
  int error = FLAGS(tcp) & TCP_WANTS_NO_DELAY ? set_no_delay(tcp, true) : 0;
  if (error || !(FLAGS(tcp) & TCP_WANTS_KEEP_ALIVE)) return error;
  return rondo_tcp_set_keep_alive(inner(tcp), DEFAULT_IDLE_SECONDS, DEFAULT_INTERVAL_SECONDS,
                                  DEFAULT_PROBES);
}

static int need_socket(uv_tcp_t *tcp, int family, unsigned flags) {
  int fd = tcp->io_watcher.fd >= 0 ? tcp->io_watcher.fd : layer_socket(family, SOCK_STREAM);
  return fd < 0 ? fd : layer_stream_open((uv_stream_t *)tcp, fd, flags);
}

int uv_tcp_init_ex(uv_loop_t *loop, uv_tcp_t *tcp, unsigned family) {
  if (family == AF_UNSPEC) return uv_tcp_init(loop, tcp);
  int fd =
      family == AF_INET || family == AF_INET6 ? layer_socket((int)family, SOCK_STREAM) : UV_EINVAL;
  if (fd < 0) return fd;
  int error = uv_tcp_init(loop, tcp);
  if (error) close(fd);
  return error ? error : layer_stream_open((uv_stream_t *)tcp, fd, 0);
}

int uv_tcp_init(uv_loop_t *loop, uv_tcp_t *tcp) {
  return layer_stream_init(loop, (uv_stream_t *)tcp, UV_TCP);
}

int uv_tcp_open(uv_tcp_t *tcp, uv_os_sock_t socket) {
  if (rondo_is_watched(inner_loop(tcp->loop), socket)) return UV_EEXIST;
  rondo_stream_share(inner(tcp));
  int error = layer_set_nonblocking(socket, true);
  return error ? error : layer_stream_open((uv_stream_t *)tcp, socket, BOTH_WAYS);
}

/* 0 if the handle cannot take the address. */
static socklen_t usable_length(const uv_tcp_t *tcp, const struct sockaddr *address) {
  bool usable = tcp->type == UV_TCP && !(FLAGS(tcp) & LAYER_CLOSING);
  return usable ? rondo_address_length((const rondo_address *)address) : 0;
}

int uv_tcp_bind(uv_tcp_t *tcp, const struct sockaddr *address, unsigned flags) {
  socklen_t length = usable_length(tcp, address);
  if (!length || (flags & UV_TCP_IPV6ONLY && address->sa_family != AF_INET6)) return UV_EINVAL;
  int error = need_socket(tcp, address->sa_family, 0);
  if (!error) error = layer_set_option(tcp->io_watcher.fd, SOL_SOCKET, SO_REUSEADDR, true);
  if (!error && flags & UV_TCP_REUSEPORT)
    error = layer_set_option(tcp->io_watcher.fd, SOL_SOCKET, SO_REUSEPORT, true);
  if (!error && address->sa_family == AF_INET6)
    error =
        layer_set_option(tcp->io_watcher.fd, IPPROTO_IPV6, IPV6_V6ONLY, flags & UV_TCP_IPV6ONLY);
  if (error) return error;
  error = bind(tcp->io_watcher.fd, address, length) < 0 ? -errno : 0;
  /* An address in use is reported by the next listen or connect. */
  if (error && error != UV_EADDRINUSE) return error == UV_EAFNOSUPPORT ? UV_EINVAL : error;
  tcp->delayed_error = error;
  return 0;
}

int layer_tcp_before_listen(uv_tcp_t *tcp) {
  return tcp->delayed_error ? tcp->delayed_error : need_socket(tcp, AF_INET, 0);
}

/* A link-local address without a zone goes out through the first interface that has such a one. */
static uint32_t default_zone(void) {
  struct ifaddrs *all;
  if (getifaddrs(&all) < 0) return 0;
  uint32_t zone = 0;
  for (const struct ifaddrs *one = all; one && !zone; one = one->ifa_next) {
    const struct sockaddr_in6 *address = (const struct sockaddr_in6 *)one->ifa_addr;
    if (address && address->sin6_family == AF_INET6 && IN6_IS_ADDR_LINKLOCAL(&address->sin6_addr))
      zone = address->sin6_scope_id;
  }
  freeifaddrs(all);
  return zone;
}

static int begin_connect(const uv_tcp_t *tcp, const struct sockaddr *address, socklen_t length) {
  struct sockaddr_in6 zoned;
  if (address->sa_family == AF_INET6) {
    zoned = *(const struct sockaddr_in6 *)address;
    if (IN6_IS_ADDR_LINKLOCAL(&zoned.sin6_addr) && !zoned.sin6_scope_id)
      zoned.sin6_scope_id = default_zone();
    address = (const struct sockaddr *)&zoned;
  }
  rondo_batch_flush();
  bool connected = TEMP_FAILURE_RETRY(connect(tcp->io_watcher.fd, address, length)) == 0;
  return connected || errno == EINPROGRESS ? 0 : -errno;
}

int uv_tcp_connect(uv_connect_t *request, uv_tcp_t *tcp, const struct sockaddr *address,
                   uv_connect_cb callback) {
  socklen_t length = usable_length(tcp, address);
  if (!length) return UV_EINVAL;
  if (tcp->connect_req) return UV_EALREADY;
  int error = tcp->delayed_error;
  if (!error) {
    error = need_socket(tcp, address->sa_family, BOTH_WAYS);
    if (!error) error = begin_connect(tcp, address, length);
    /* Of the errors that come at once, libuv defers only this one. */
    if (error && error != UV_ECONNREFUSED) return error;
  }
  return layer_stream_connect(request, (uv_stream_t *)tcp, NULL, 0, error, callback);
}

static int get_name(const uv_tcp_t *tcp, bool peer, struct sockaddr *name, int *length) {
  if (tcp->delayed_error) return tcp->delayed_error;
  int fd = rondo_handle_fd(inner(tcp));
  if (fd < 0) return UV_EBADF;
  socklen_t *size = (socklen_t *)length;
  return (peer ? getpeername(fd, name, size) : getsockname(fd, name, size)) < 0 ? -errno : 0;
}

int uv_tcp_getsockname(const uv_tcp_t *tcp, struct sockaddr *name, int *length) {
  return get_name(tcp, false, name, length);
}

int uv_tcp_getpeername(const uv_tcp_t *tcp, struct sockaddr *name, int *length) {
  return get_name(tcp, true, name, length);
}

int uv_tcp_close_reset(uv_tcp_t *tcp, uv_close_cb callback) {
  int error = tcp->shutdown_req ? UV_EINVAL : rondo_tcp_set_reset_on_close(inner(tcp));
  if (!error) uv_close((uv_handle_t *)tcp, callback);
  return error;
}

static int remember(uv_tcp_t *tcp, int flag, int on, int error) {
  if (!error) FLAGS(tcp) = on ? FLAGS(tcp) | flag : FLAGS(tcp) & ~flag;
  return error;
}

int uv_tcp_nodelay(uv_tcp_t *tcp, int on) {
  return remember(tcp, TCP_WANTS_NO_DELAY, on, tcp->io_watcher.fd < 0 ? 0 : set_no_delay(tcp, on));
}

int uv_tcp_keepalive_ex(uv_tcp_t *tcp, int on, unsigned idle, unsigned interval, unsigned probes) {
  if (tcp->io_watcher.fd < 0) return remember(tcp, TCP_WANTS_KEEP_ALIVE, on, 0);
  /* Node's default delay is 0: the call fails, but keep-alive is on, with the system's times. */
  if (on && (!idle || !interval || !probes)) {
    int error = layer_set_option(tcp->io_watcher.fd, SOL_SOCKET, SO_KEEPALIVE, true);
    return error ? error : UV_EINVAL;
  }
  return remember(tcp, TCP_WANTS_KEEP_ALIVE, on,
                  rondo_tcp_set_keep_alive(inner(tcp), on ? idle : 0, interval, probes));
}

int uv_tcp_keepalive(uv_tcp_t *tcp, int on, unsigned idle) {
  return uv_tcp_keepalive_ex(tcp, on, idle, DEFAULT_INTERVAL_SECONDS, DEFAULT_PROBES);
}

/* This concerns only Windows. */
int uv_tcp_simultaneous_accepts(uv_tcp_t *tcp, int enable) {
  (void)tcp, (void)enable;
  return 0;
}
