/* uv_udp_t: its socket, and receiving. */
#include "udp.h"

#include <rondo/private/layer.h>
#include <unistd.h>

#include "descriptor.h"

enum { DOMAIN_BITS = 0xff };

int uv_udp_init_ex(uv_loop_t *loop, uv_udp_t *handle, unsigned flags) {
  int domain = (int)(flags & DOMAIN_BITS);
  if (domain != AF_UNSPEC && domain != AF_INET && domain != AF_INET6) return UV_EINVAL;
  if (flags & ~(unsigned)(DOMAIN_BITS | UV_UDP_RECVMMSG)) return UV_EINVAL;
  int fd = domain ? layer_socket(domain, SOCK_DGRAM) : -1;
  if (domain && fd < 0) return fd;

  rondo_handle *counterpart;
  int error = rondo_udp_create(inner_loop(loop), &counterpart);
  if (error) {
    if (domain) close(fd);
    return error;
  }
  if (domain) rondo_udp_adopt(counterpart, fd);
  layer_handle_init(loop, handle, UV_UDP, counterpart);
  if (flags & UV_UDP_RECVMMSG) FLAGS(handle) |= UDP_BATCHES;
  handle->io_watcher.fd = fd;
  handle->send_queue_size = handle->send_queue_count = 0;
  handle->alloc_cb = NULL;
  handle->recv_cb = NULL;
  return 0;
}

int uv_udp_init(uv_loop_t *loop, uv_udp_t *handle) {
  return uv_udp_init_ex(loop, handle, AF_UNSPEC);
}

void layer_udp_closing(uv_udp_t *udp) { udp->io_watcher.fd = -1; }

int uv_udp_open_ex(uv_udp_t *handle, uv_os_sock_t socket, unsigned flags) {
  if (flags & ~(unsigned)(UV_UDP_REUSEADDR | UV_UDP_REUSEPORT)) return UV_EINVAL;
  if (handle->io_watcher.fd >= 0) return UV_EBUSY;
  if (rondo_is_watched(inner_loop(handle->loop), socket)) return UV_EEXIST;
  int error = layer_set_nonblocking(socket, true);
  if (!error && (flags & UV_UDP_REUSEADDR))
    error = layer_set_option(socket, SOL_SOCKET, SO_REUSEADDR, true);
  if (!error && (flags & UV_UDP_REUSEPORT))
    error = layer_set_option(socket, SOL_SOCKET, SO_REUSEPORT, true);
  if (!error) error = rondo_udp_adopt(inner(handle), socket);
  if (error) return error;

  handle->io_watcher.fd = socket;
  struct sockaddr_storage peer;
  socklen_t length = sizeof peer;
  if (!getpeername(socket, (struct sockaddr *)&peer, &length)) FLAGS(handle) |= UDP_CONNECTED;
  return 0;
}

int uv_udp_open(uv_udp_t *handle, uv_os_sock_t sock) {
  return uv_udp_open_ex(handle, sock, UV_UDP_REUSEADDR);
}

static int bind_to(uv_udp_t *handle, const rondo_address *address, unsigned flags) {
  int error = rondo_udp_bind(inner(handle), address, flags);
  int fd = rondo_handle_fd(inner(handle));
  if (fd < 0) return error;
  handle->io_watcher.fd = fd;
  return error == UV_EAFNOSUPPORT ? UV_EINVAL : error;
}

int layer_udp_ensure_socket(uv_udp_t *handle, int family, unsigned flags) {
  if (handle->io_watcher.fd >= 0) return 0;
  const rondo_address any = {.v6 = {.sin6_family = (sa_family_t)family}};
  return bind_to(handle, &any, flags);
}

int uv_udp_bind(uv_udp_t *handle, const struct sockaddr *addr, unsigned flags) {
  unsigned known = UV_UDP_IPV6ONLY | UV_UDP_REUSEADDR | UV_UDP_REUSEPORT | UV_UDP_LINUX_RECVERR;
  if (handle->type != UV_UDP || (flags & ~known)) return UV_EINVAL;
  return bind_to(handle, (const rondo_address *)addr,
                 (flags & UV_UDP_IPV6ONLY ? RONDO_UDP_IPV6_ONLY : 0) |
                     (flags & UV_UDP_REUSEADDR ? RONDO_UDP_REUSE_ADDRESS : 0) |
                     (flags & UV_UDP_REUSEPORT ? RONDO_UDP_REUSE_PORT : 0) |
                     (flags & UV_UDP_LINUX_RECVERR ? RONDO_UDP_REPORT_ERRORS : 0));
}

int uv_udp_connect(uv_udp_t *handle, const struct sockaddr *addr) {
  if (handle->type != UV_UDP) return UV_EINVAL;
  if (addr && addr->sa_family != AF_INET && addr->sa_family != AF_INET6) return UV_EINVAL;
  bool connected = FLAGS(handle) & UDP_CONNECTED;
  if (connected == (addr != NULL)) return connected ? UV_EISCONN : UV_ENOTCONN;
  int error = addr ? layer_udp_ensure_socket(handle, addr->sa_family, 0) : 0;
  if (!error) error = rondo_udp_connect(inner(handle), (const rondo_address *)addr);
  if (!error) FLAGS(handle) ^= UDP_CONNECTED;
  return error;
}

int uv_udp_getsockname(const uv_udp_t *handle, struct sockaddr *name, int *namelen) {
  return getsockname(handle->io_watcher.fd, name, (socklen_t *)namelen) ? -errno : 0;
}

int uv_udp_getpeername(const uv_udp_t *handle, struct sockaddr *name, int *namelen) {
  return getpeername(handle->io_watcher.fd, name, (socklen_t *)namelen) ? -errno : 0;
}

int uv_udp_using_recvmmsg(const uv_udp_t *handle) { return (FLAGS(handle) & UDP_BATCHES) != 0; }

/* What alloc_cb gave last, in a private field that the layer has no other use for. */
static uv_buf_t *supplied(uv_udp_t *handle) { return (uv_buf_t *)&handle->write_queue; }

static struct iovec supply(void *context) {
  uv_udp_t *handle = context;
  uv_buf_t *buffer = supplied(handle);
  *buffer = (uv_buf_t){0};
  handle->alloc_cb((uv_handle_t *)handle, RONDO_DATAGRAM_MAX, buffer);
  return (struct iovec){buffer->base, buffer->len};
}

static void on_datagram(void *context, rondo_handle *socket, const rondo_datagram *datagram) {
  (void)socket;
  uv_udp_t *handle = context;
  if (!handle->recv_cb) return;
  uv_buf_t buffer = *supplied(handle);
  if (datagram->flags & RONDO_DATAGRAM_IN_BATCH)
    buffer = (uv_buf_t){(char *)datagram->data, RONDO_DATAGRAM_MAX};
  ssize_t size = datagram->status ? datagram->status : (ssize_t)datagram->size;
  unsigned flags = (datagram->flags & RONDO_DATAGRAM_REPORT ? UV_UDP_LINUX_RECVERR : 0) |
                   (datagram->flags & RONDO_DATAGRAM_TRUNCATED ? UV_UDP_PARTIAL : 0) |
                   (datagram->flags & RONDO_DATAGRAM_IN_BATCH ? UV_UDP_MMSG_CHUNK : 0) |
                   (datagram->flags & RONDO_DATAGRAM_BATCH_END ? UV_UDP_MMSG_FREE : 0);
  NAME_CALLBACK(handle, handle->recv_cb);
  handle->recv_cb(handle, size == UV_EAGAIN ? 0 : size, &buffer,
                  (const struct sockaddr *)datagram->from, flags);
}

int uv_udp_recv_start(uv_udp_t *handle, uv_alloc_cb alloc_cb, uv_udp_recv_cb recv_cb) {
  if (handle->type != UV_UDP || !alloc_cb || !recv_cb) return UV_EINVAL;
  if (handle->recv_cb) return UV_EALREADY;
  int error = layer_udp_ensure_socket(handle, AF_INET, 0);
  if (!error)
    error = rondo_udp_receive_start_into(inner(handle), supply, FLAGS(handle) & UDP_BATCHES,
                                         on_datagram, handle);
  if (error) return error;
  handle->alloc_cb = alloc_cb;
  handle->recv_cb = recv_cb;
  return 0;
}

int uv_udp_recv_stop(uv_udp_t *handle) {
  if (handle->type != UV_UDP) return UV_EINVAL;
  if (handle->io_watcher.fd >= 0) rondo_udp_receive_stop(inner(handle));
  handle->alloc_cb = NULL;
  handle->recv_cb = NULL;
  return 0;
}
