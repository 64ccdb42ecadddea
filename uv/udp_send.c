/* Sending on a uv_udp_t. */
#include <rondo/private/layer.h>
#include <string.h>
#include <sys/un.h>

#include "host.h"
#include "udp.h"

enum { MESSAGES_AT_ONCE = 64 };

static size_t total_size(const uv_buf_t *buffers, unsigned count) {
  size_t size = 0;
  for (unsigned i = 0; i < count; i++) size += buffers[i].len;
  return size;
}

static rondo_message message_of(const uv_buf_t *buffers, unsigned count,
                                const struct sockaddr *to) {
  return (rondo_message){(const struct iovec *)buffers, count, (const rondo_address *)to};
}

/* The length of the address, 0 for the connected peer, or an error. */
static int check_destination(const uv_udp_t *handle, const struct sockaddr *to) {
  if (handle->type != UV_UDP) return UV_EINVAL;
  if (FLAGS(handle) & UDP_CONNECTED) return to ? UV_EISCONN : 0;
  if (!to) return UV_EDESTADDRREQ;
  if (to->sa_family == AF_UNIX) return sizeof(struct sockaddr_un);
  if (to->sa_family != AF_INET && to->sa_family != AF_INET6) return UV_EINVAL;
  return (int)rondo_address_length((const rondo_address *)to);
}

static void release_buffers(uv_udp_send_t *request) {
  if (request->bufs != request->bufsml) host_free(request->bufs);
  request->bufs = NULL;
}

static void on_sent(void *storage, int status) {
  uv_udp_send_t *request = OWNER_OF(storage, uv_udp_send_t, reserved);
  request->handle->send_queue_size -= total_size(request->bufs, request->nbufs);
  request->handle->send_queue_count--;
  release_buffers(request);
  NAME_CALLBACK(request->handle, request->cb);
  if (request->cb) request->cb(request, status);
}

/* Later headers give this field another name, but the same place. */
static void *address_field(uv_udp_send_t *request) {
  return (char *)request + offsetof(uv_udp_send_t, nbufs) - sizeof(struct sockaddr_storage);
}

int uv_udp_send(uv_udp_send_t *req, uv_udp_t *handle, const uv_buf_t bufs[], unsigned nbufs,
                const struct sockaddr *addr, uv_udp_send_cb send_cb) {
  int length = check_destination(handle, addr);
  if (length < 0) return length;
  int error = addr ? layer_udp_ensure_socket(handle, addr->sa_family, 0) : 0;
  if (error) return error;

  req->type = UV_UDP_SEND;
  req->handle = handle;
  req->cb = send_cb;
  req->nbufs = nbufs;
  size_t array_size = nbufs * sizeof *bufs;
  req->bufs = array_size > sizeof req->bufsml ? host_malloc(array_size) : req->bufsml;
  if (!req->bufs) return UV_ENOMEM;
  memcpy(req->bufs, bufs, array_size);
  if (addr) addr = memcpy(address_field(req), addr, (size_t)length);

  rondo_message message = message_of(req->bufs, nbufs, addr);
  error = rondo_udp_send_start(inner(handle), (rondo_send_op *)req->reserved, &message, on_sent);
  if (error) {
    release_buffers(req);
    return error;
  }
  handle->send_queue_size += total_size(bufs, nbufs);
  handle->send_queue_count++;
  return 0;
}

int uv_udp_try_send(uv_udp_t *handle, const uv_buf_t bufs[], unsigned nbufs,
                    const struct sockaddr *addr) {
  int length = check_destination(handle, addr);
  if (length < 0) return length;
  if (!nbufs) return UV_EINVAL;
  if (handle->send_queue_count) return UV_EAGAIN;
  int error = addr ? layer_udp_ensure_socket(handle, addr->sa_family, 0) : 0;
  if (error) return error;
  rondo_message message = message_of(bufs, nbufs, addr);
  ssize_t sent = rondo_udp_try_send(inner(handle), &message, 1);
  return sent < 0 ? (int)sent : (int)total_size(bufs, nbufs);
}

int uv_udp_try_send2(uv_udp_t *handle, unsigned count, uv_buf_t *buffers[],
                     unsigned buffer_counts[], struct sockaddr *addresses[], unsigned flags) {
  if (!count || flags) return UV_EINVAL;
  if (handle->send_queue_count) return UV_EAGAIN;
  if (handle->io_watcher.fd < 0) return UV_EINVAL;
  unsigned total = 0;
  while (total < count) {
    rondo_message messages[MESSAGES_AT_ONCE];
    size_t ready = 0;
    for (unsigned i = total; i < count && ready < MESSAGES_AT_ONCE; i++)
      messages[ready++] = message_of(buffers[i], buffer_counts[i], addresses[i]);
    ssize_t sent = rondo_udp_try_send(inner(handle), messages, ready);
    if (sent < 0) return total ? (int)total : (int)sent;
    total += (unsigned)sent;
  }
  return (int)total;
}
