#include "io/udp.h"

#include <unistd.h>

#include "os/socket_option.h"

enum {
  KNOWN_FLAGS =
      RONDO_UDP_IPV6_ONLY | RONDO_UDP_REUSE_ADDRESS | RONDO_UDP_REUSE_PORT | RONDO_UDP_REPORT_ERRORS
};

static void stop(rondo_handle *handle) {
  udp *self = (udp *)handle;
  self->received = NULL;
  udp_drop_kept(self);
  task_cancel(&self->settle);
  handle_set_active(handle, false);
  if (self->watcher.fd < 0) return;
  watcher_detach(handle->loop, &self->watcher);
  close(self->watcher.fd);
  self->watcher.fd = -1;
}

static void finish(rondo_handle *handle) { udp_cancel_sends((udp *)handle); }

static int descriptor(const rondo_handle *handle) {
  int fd = ((const udp *)handle)->watcher.fd;
  return fd < 0 ? -EBADF : fd;
}

static const handle_type udp_type = {
    .kind = RONDO_KIND_UDP,
    .size = sizeof(udp),
    .stop = stop,
    .finish = finish,
    .fd = descriptor,
};

int udp_check(const rondo_handle *handle) {
  int error = handle_check(handle, &udp_type);
  if (error) return error;
  return descriptor(handle) < 0 ? -EBADF : 0;
}

int udp_update(udp *socket) {
  if (socket->handle.is_closed) return 0;
  /* A socket is nearly always writable, so that event also brings poll back for kept datagrams. */
  bool has_work = socket->unsent_count || (socket->received && !list_empty(&socket->kept));
  unsigned events = (socket->received ? RONDO_READABLE : 0) | (has_work ? RONDO_WRITABLE : 0);
  int error = watcher_set(socket->handle.loop, &socket->watcher, events);
  if (!error) handle_set_active(&socket->handle, events || !list_empty(&socket->sent));
  return error;
}

static void on_ready(rondo_loop *loop, watcher *watcher, unsigned events) {
  (void)loop;
  udp *self = CONTAINER_OF(watcher, udp, watcher);
  bool failing = events & (RONDO_ERROR | RONDO_HANG_UP);
  if (self->received && (failing || (events & RONDO_READABLE) || !list_empty(&self->kept)))
    udp_receive(self, events & RONDO_ERROR);
  if (!self->handle.is_closed && (failing || (events & RONDO_WRITABLE))) udp_settle_sends(self);
}

static void on_pending(rondo_loop *loop, task *task) {
  (void)loop;
  udp_settle_sends(CONTAINER_OF(task, udp, settle));
}

int rondo_udp_create(rondo_loop *loop, rondo_handle **socket) {
  int error = socket ? loop_check(loop) : -EINVAL;
  if (error) return error;
  udp *self = handle_create(loop, &udp_type);
  if (!self) return -ENOMEM;
  watcher_init(&self->watcher, -1, on_ready);
  self->watcher.kind = RONDO_KIND_UDP;
  task_init(&self->settle, on_pending);
  list_init(&self->kept);
  list_init(&self->unsent);
  list_init(&self->sent);
  *socket = &self->handle;
  return 0;
}

int rondo_udp_adopt(rondo_handle *socket, int fd) {
  int error = fd < 0 ? -EINVAL : handle_check(socket, &udp_type);
  if (error) return error;
  udp *self = (udp *)socket;
  if (self->watcher.fd >= 0) return -EBUSY;
  self->watcher.fd = fd;
  return 0;
}

static int apply_flags(int fd, bool ipv6, unsigned flags) {
  int error = 0;
  if (flags & RONDO_UDP_REPORT_ERRORS)
    error = ipv6 ? socket_set(fd, IPPROTO_IPV6, IPV6_RECVERR, 1)
                 : socket_set(fd, IPPROTO_IP, IP_RECVERR, 1);
  if (!error && (flags & RONDO_UDP_REUSE_ADDRESS))
    error = socket_set(fd, SOL_SOCKET, SO_REUSEADDR, 1);
  if (!error && (flags & RONDO_UDP_REUSE_PORT)) error = socket_set(fd, SOL_SOCKET, SO_REUSEPORT, 1);
  if (!error && (flags & RONDO_UDP_IPV6_ONLY)) error = socket_set(fd, IPPROTO_IPV6, IPV6_V6ONLY, 1);
  return error;
}

int rondo_udp_bind(rondo_handle *handle, const rondo_address *address, unsigned flags) {
  int error = handle_check(handle, &udp_type);
  if (error) return error;
  if (!rondo_address_length(address) || (flags & ~(unsigned)KNOWN_FLAGS)) return -EINVAL;
  bool ipv6 = address->any.sa_family == AF_INET6;
  if ((flags & RONDO_UDP_IPV6_ONLY) && !ipv6) return -EINVAL;

  int *fd = &((udp *)handle)->watcher.fd;
  if (*fd < 0) *fd = socket(address->any.sa_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  error = *fd < 0 ? -errno : apply_flags(*fd, ipv6, flags);
  if (error) return error;
  return bind(*fd, &address->any, rondo_address_length(address)) ? -errno : 0;
}

int rondo_udp_open(rondo_loop *loop, rondo_handle **socket, const rondo_address *address,
                   unsigned flags) {
  rondo_handle *made;
  int error = socket ? rondo_udp_create(loop, &made) : -EINVAL;
  if (error) return error;
  error = rondo_udp_bind(made, address, flags);
  if (error) {
    stop(made);
    handle_discard(made);
    return error;
  }
  *socket = made;
  return 0;
}

int rondo_udp_connect(rondo_handle *socket, const rondo_address *peer) {
  static const struct sockaddr nobody = {.sa_family = AF_UNSPEC};
  int error = peer && !rondo_address_length(peer) ? -EINVAL : udp_check(socket);
  if (error) return error;
  const struct sockaddr *address = peer ? &peer->any : &nobody;
  socklen_t length = peer ? rondo_address_length(peer) : sizeof nobody;
  return TEMP_FAILURE_RETRY(connect(descriptor(socket), address, length)) ? -errno : 0;
}
