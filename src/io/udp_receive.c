/* Receiving datagrams, into the loop's buffer or the caller's. */
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Needs struct timespec. */
#include <linux/errqueue.h>

#include "io/udp.h"
#include "loop/dispatch.h"

/* A socket's share of one poll is this many datagrams, and the rest of the last batch. */
enum { DATAGRAMS_PER_POLL = 32, REPORT_SIZE = 256 };

typedef struct batch {
  struct mmsghdr headers[UDP_BATCH];
  struct iovec slots[UDP_BATCH];
  struct sockaddr_storage senders[UDP_BATCH];
  alignas(struct cmsghdr) char reports[UDP_BATCH][REPORT_SIZE];
} batch;

typedef struct kept_datagram {
  list link;
  rondo_datagram datagram;
  struct sockaddr_storage from;
  char data[];
} kept_datagram;

/* One for the loop. Only the pages that datagrams have reached take memory. */
static const service_type buffer_service = {
    .slot = SERVICE_UDP,
    .size = (size_t)UDP_BATCH * RONDO_DATAGRAM_MAX,
};

/* Receives up to `count` datagrams into equal parts of `buffer`. Gives how many, or an error. */
static int fill(int fd, batch *batch, struct iovec buffer, unsigned count, int queue) {
  size_t slot_size = count == 1 ? buffer.iov_len : RONDO_DATAGRAM_MAX;
  for (unsigned i = 0; i < count; i++) {
    batch->slots[i] = (struct iovec){(char *)buffer.iov_base + i * slot_size, slot_size};
    batch->senders[i] = (struct sockaddr_storage){0};
    batch->headers[i].msg_hdr = (struct msghdr){
        .msg_name = &batch->senders[i],
        .msg_namelen = sizeof batch->senders[i],
        .msg_iov = &batch->slots[i],
        .msg_iovlen = 1,
        .msg_control = queue ? batch->reports[i] : NULL,
        .msg_controllen = queue ? REPORT_SIZE : 0,
    };
  }
  int received =
      (int)TEMP_FAILURE_RETRY(recvmmsg(fd, batch->headers, count, queue | MSG_DONTWAIT, NULL));
  return received < 0 ? -errno : received;
}

static rondo_datagram datagram_at(batch *batch, int index) {
  struct msghdr *header = &batch->headers[index].msg_hdr;
  rondo_datagram datagram = {
      .flags = header->msg_flags & MSG_TRUNC ? RONDO_DATAGRAM_TRUNCATED : 0,
      .data = header->msg_iov->iov_base,
      .size = batch->headers[index].msg_len,
      .from = header->msg_name,
  };
  for (struct cmsghdr *part = CMSG_FIRSTHDR(header); part; part = CMSG_NXTHDR(header, part)) {
    if (!(part->cmsg_level == IPPROTO_IP && part->cmsg_type == IP_RECVERR) &&
        !(part->cmsg_level == IPPROTO_IPV6 && part->cmsg_type == IPV6_RECVERR))
      continue;
    struct sock_extended_err *report = (struct sock_extended_err *)CMSG_DATA(part);
    datagram.status = -(int)report->ee_errno;
    datagram.flags |= RONDO_DATAGRAM_REPORT;
    datagram.from = (const rondo_address *)SO_EE_OFFENDER(report);
  }
  return datagram;
}

static void deliver(udp *socket, rondo_datagram_fn fn, void *context, rondo_datagram datagram) {
  DISPATCH(socket->handle.loop, RONDO_KIND_UDP, socket->handle.from, fn, context, &socket->handle,
           &datagram);
}

/* Each receive_* function gives how many datagrams it took, or 0 if there is no point in going on.
 */
static int receive_supplied(udp *socket, int queue) {
  rondo_datagram_fn fn = socket->received;
  void *context = socket->context;
  struct iovec buffer = socket->supply(context);
  size_t slots = socket->batches ? buffer.iov_len / RONDO_DATAGRAM_MAX : 0;
  if (slots > UDP_BATCH) slots = UDP_BATCH;

  batch batch;
  int count = -ENOBUFS;
  if (buffer.iov_base && buffer.iov_len)
    count = fill(socket->watcher.fd, &batch, buffer, slots ? (unsigned)slots : 1, queue);
  if (count < 0) {
    deliver(socket, fn, context, (rondo_datagram){.status = count, .data = buffer.iov_base});
    return 0;
  }
  for (int i = 0; i < count; i++) {
    rondo_datagram datagram = datagram_at(&batch, i);
    if (slots) datagram.flags |= RONDO_DATAGRAM_IN_BATCH;
    deliver(socket, fn, context, datagram);
  }
  if (slots)
    deliver(socket, fn, context,
            (rondo_datagram){.flags = RONDO_DATAGRAM_BATCH_END, .data = buffer.iov_base});
  return count;
}

static bool wants_loops_buffer(const udp *socket) { return socket->received && !socket->supply; }

/* Without memory the datagram is dropped, as the kernel would drop it. */
static void keep(udp *socket, rondo_datagram datagram) {
  kept_datagram *kept = malloc(sizeof *kept + datagram.size);
  if (!kept) return;
  kept->datagram = datagram;
  kept->datagram.data = memcpy(kept->data, datagram.data, datagram.size);
  kept->datagram.from = memcpy(&kept->from, datagram.from, sizeof kept->from);
  list_append(&socket->kept, &kept->link);
}

static int receive_buffered(udp *socket, int queue) {
  struct iovec buffer = {socket->handle.loop->services[SERVICE_UDP].state, buffer_service.size};
  batch batch;
  int count = fill(socket->watcher.fd, &batch, buffer, UDP_BATCH, queue);
  if (count < 0 && count != -EAGAIN)
    deliver(socket, socket->received, socket->context, (rondo_datagram){.status = count});
  for (int i = 0; i < count && !socket->handle.is_closed; i++) {
    if (wants_loops_buffer(socket))
      deliver(socket, socket->received, socket->context, datagram_at(&batch, i));
    else
      keep(socket, datagram_at(&batch, i));
  }
  return count == UDP_BATCH ? count : 0;
}

static void receive_from(udp *socket, int queue) {
  for (int total = 0, count = 1; count && total < DATAGRAMS_PER_POLL && socket->received;) {
    count = socket->supply ? receive_supplied(socket, queue) : receive_buffered(socket, queue);
    total += count;
  }
}

void udp_receive(udp *socket, bool has_errors) {
  while (wants_loops_buffer(socket) && !list_empty(&socket->kept)) {
    kept_datagram *kept = CONTAINER_OF(list_shift(&socket->kept), kept_datagram, link);
    deliver(socket, socket->received, socket->context, kept->datagram);
    free(kept);
  }
  receive_from(socket, 0);
  if (has_errors) receive_from(socket, MSG_ERRQUEUE);
}

void udp_drop_kept(udp *socket) {
  for (list *node = socket->kept.next, *next; node != &socket->kept; node = next) {
    next = node->next;
    free(CONTAINER_OF(node, kept_datagram, link));
  }
  list_init(&socket->kept);
}

static int start(udp *socket, rondo_buffer_fn supply, rondo_datagram_fn fn, void *context) {
  socket->received = fn;
  socket->supply = supply;
  socket->context = context;
  origin_replace(socket->handle.loop, &socket->handle.from, RONDO_KIND_UDP);
  int error = udp_update(socket);
  if (error) socket->received = NULL;
  return error;
}

int rondo_udp_receive_start(rondo_handle *socket, rondo_datagram_fn fn, void *context) {
  int error = fn ? udp_check(socket) : -EINVAL;
  if (!error) error = service_start(socket->loop, &buffer_service);
  return error ? error : start((udp *)socket, NULL, fn, context);
}

int rondo_udp_receive_start_into(rondo_handle *socket, rondo_buffer_fn supply, bool batches,
                                 rondo_datagram_fn fn, void *context) {
  int error = supply && fn ? udp_check(socket) : -EINVAL;
  if (error) return error;
  udp *self = (udp *)socket;
  if (wants_loops_buffer(self) || !list_empty(&self->kept)) return -EBUSY;
  self->batches = batches;
  return start(self, supply, fn, context);
}

int rondo_udp_receive_stop(rondo_handle *socket) {
  int error = udp_check(socket);
  if (error) return error;
  ((udp *)socket)->received = NULL;
  udp_update((udp *)socket);
  return 0;
}
