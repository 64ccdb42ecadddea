/* Sending datagrams. A send goes from `unsent` to `sent`, and then gets its callback. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#include "io/udp.h"
#include "loop/dispatch.h"

/* No larger than 48 bytes, the spare room in a libuv request. */
struct rondo_send_op {
  list link;
  rondo_status_fn done;
  const struct iovec *pieces;
  const rondo_address *to;
  origin from;
  int16_t status;
  uint16_t count : 15;
  uint16_t is_copy : 1;
};

typedef struct copied_send {
  rondo_send_op op;
  void *context;
  struct iovec piece;
  struct sockaddr_storage to;
  char data[];
} copied_send;

/* 0 for no address; also for an unknown family, which `is_sendable` keeps out. */
static socklen_t address_length(const rondo_address *to) {
  switch (to ? to->any.sa_family : AF_UNSPEC) {
    case AF_INET:
    case AF_INET6:
      return rondo_address_length(to);
    case AF_UNIX:
      return sizeof(struct sockaddr_un);
    default:
      return 0;
  }
}

static bool is_sendable(const rondo_message *message) {
  const rondo_address *to = message->to;
  return (message->pieces || !message->count) &&
         (address_length(to) || !to || to->any.sa_family == AF_UNSPEC);
}

/* Sends the first of at most UDP_BATCH messages, and gives how many, or the first one's error. */
static int send_batch(int fd, const rondo_message *messages, size_t count) {
  struct mmsghdr headers[UDP_BATCH];
  unsigned ready = 0;
  for (; ready < count && ready < UDP_BATCH && is_sendable(&messages[ready]); ready++) {
    const rondo_message *message = &messages[ready];
    socklen_t length = address_length(message->to);
    headers[ready].msg_hdr = (struct msghdr){
        .msg_name = length ? (void *)message->to : NULL,
        .msg_namelen = length,
        .msg_iov = (struct iovec *)message->pieces,
        .msg_iovlen = message->count,
    };
  }
  if (!ready) return -EINVAL;
  rondo_batch_flush();
  int sent = (int)TEMP_FAILURE_RETRY(sendmmsg(fd, headers, ready, MSG_DONTWAIT));
  if (sent >= 0) return sent;
  return errno == ENOBUFS ? -EAGAIN : -errno;
}

static void mark_sent(udp *socket, int status) {
  rondo_send_op *op = CONTAINER_OF(list_shift(&socket->unsent), rondo_send_op, link);
  op->status = (int16_t)status;
  socket->unsent_count--;
  list_append(&socket->sent, &op->link);
}

static void flush(udp *socket) {
  while (socket->unsent_count) {
    rondo_message messages[UDP_BATCH];
    size_t count = 0;
    LIST_EACH (node, &socket->unsent) {
      const rondo_send_op *op = CONTAINER_OF(node, rondo_send_op, link);
      messages[count++] = (rondo_message){op->pieces, op->count, op->to};
      if (count == UDP_BATCH) break;
    }
    int sent = send_batch(socket->watcher.fd, messages, count);
    if (sent == -EAGAIN) return;
    if (sent < 0) mark_sent(socket, sent);
    for (int i = 0; i < sent; i++) mark_sent(socket, 0);
    task_defer(socket->handle.loop, &socket->settle);
  }
}

static void report(rondo_loop *loop, rondo_send_op *op) {
  const rondo_send_op ended = *op;
  void *context = ended.is_copy ? ((copied_send *)op)->context : op;
  if (ended.is_copy) free(op);
  operation_end(loop);
  if (ended.done)
    DISPATCH(loop, RONDO_KIND_WRITE, ended.from, ended.done, context, ended.status);
  else
    origin_cancel(loop, ended.from);
}

/* Sends that the callbacks start are reported later, so that a chain of them starves nothing. */
static void report_sent(udp *socket) {
  size_t count = 0;
  LIST_EACH (node, &socket->sent) count++;
  socket->reporting = true;
  for (list *node; count-- && (node = list_shift(&socket->sent));)
    report(socket->handle.loop, CONTAINER_OF(node, rondo_send_op, link));
  socket->reporting = false;
}

void udp_settle_sends(udp *socket) {
  flush(socket);
  report_sent(socket);
  udp_update(socket);
}

void udp_cancel_sends(udp *socket) {
  while (socket->unsent_count) mark_sent(socket, -ECANCELED);
  report_sent(socket);
}

static void enqueue(udp *socket, rondo_send_op *op) {
  op->from = origin_here(socket->handle.loop, RONDO_KIND_WRITE);
  operation_begin(socket->handle.loop);
  list_append(&socket->unsent, &op->link);
  socket->unsent_count++;
}

size_t rondo_send_op_size(void) { return sizeof(rondo_send_op); }

int rondo_udp_send_start(rondo_handle *socket, rondo_send_op *op, const rondo_message *message,
                         rondo_status_fn done) {
  udp *self = (udp *)socket;
  int error = op && message && is_sendable(message) ? udp_check(socket) : -EINVAL;
  if (!error) error = watcher_attach(socket->loop, &self->watcher);
  if (error) return error;
  bool is_first = !self->unsent_count && list_empty(&self->sent) && !self->reporting;
  /* The kernel refuses any count above IOV_MAX alike. */
  size_t count = message->count > IOV_MAX ? IOV_MAX + 1 : message->count;
  *op = (rondo_send_op){.done = done, .pieces = message->pieces, .to = message->to, .count = count};
  enqueue(self, op);
  if (is_first) flush(self);
  udp_update(self);
  return 0;
}

ssize_t rondo_udp_try_send(rondo_handle *socket, const rondo_message *messages, size_t count) {
  int error = messages && count ? udp_check(socket) : -EINVAL;
  if (error) return error;
  const udp *self = (udp *)socket;
  if (self->unsent_count) return -EAGAIN;
  size_t total = 0;
  while (total < count) {
    int sent = send_batch(self->watcher.fd, messages + total, count - total);
    if (sent < 0) return total ? (ssize_t)total : sent;
    total += (size_t)sent;
  }
  return (ssize_t)total;
}

static copied_send *copy_message(const rondo_message *message) {
  size_t size = message->pieces->iov_len;
  copied_send *copy = calloc(1, sizeof *copy + size);
  if (!copy) return NULL;
  if (size) memcpy(copy->data, message->pieces->iov_base, size);
  if (message->to) memcpy(&copy->to, message->to, address_length(message->to));
  copy->piece = (struct iovec){copy->data, size};
  copy->op.pieces = &copy->piece;
  copy->op.count = 1;
  copy->op.to = (const rondo_address *)&copy->to;
  return copy;
}

static void enqueue_copy(udp *socket, copied_send *copy, rondo_status_fn done, void *context) {
  copy->op.done = done;
  copy->op.is_copy = true;
  copy->context = context;
  enqueue(socket, &copy->op);
}

static int send_later(udp *socket, const rondo_message *message, rondo_status_fn done,
                      void *context) {
  copied_send *copy = copy_message(message);
  int error = copy ? watcher_attach(socket->handle.loop, &socket->watcher) : -ENOMEM;
  if (error) {
    free(copy);
    return error;
  }
  enqueue_copy(socket, copy, done, context);
  return udp_update(socket);
}

int rondo_udp_send(rondo_handle *socket, const void *data, size_t size, const rondo_address *to,
                   rondo_status_fn done, void *context) {
  const struct iovec piece = {(void *)data, size};
  const rondo_message message = {&piece, 1, to};
  int error = (data || !size) && is_sendable(&message) ? udp_check(socket) : -EINVAL;
  if (error) return error;
  udp *self = (udp *)socket;

  /* The callback's memory comes first: once the datagram is gone, it is too late to refuse. */
  copied_send *receipt = done ? calloc(1, sizeof *receipt) : NULL;
  if (done && !receipt) return -ENOMEM;
  ssize_t sent = rondo_udp_try_send(socket, &message, 1);
  if (sent == -EAGAIN) {
    free(receipt);
    return send_later(self, &message, done, context);
  }
  int status = sent < 0 ? (int)sent : 0;
  if (!done) return status;
  enqueue_copy(self, receipt, done, context);
  mark_sent(self, status);
  task_defer(socket->loop, &self->settle);
  return udp_update(self);
}

size_t rondo_udp_send_queued(const rondo_handle *socket) {
  return udp_check(socket) ? 0 : ((const udp *)socket)->unsent_count;
}
