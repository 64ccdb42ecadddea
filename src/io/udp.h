/* A UDP handle, as its sending and receiving halves see it. */
#ifndef IO_UDP_H
#define IO_UDP_H

#include <rondo/udp.h>

#include "loop/handle.h"
#include "loop/watcher.h"

/* The most datagrams in one system call. */
enum { UDP_BATCH = 20 };

typedef struct udp {
  rondo_handle handle;
  watcher watcher; /* its fd is -1 until there is a socket */

  rondo_datagram_fn received; /* NULL unless receiving */
  rondo_buffer_fn supply;     /* NULL to use the loop's buffer */
  void *context;
  bool batches;
  list kept; /* what was left of a batch when receiving stopped */

  bool reporting; /* the callbacks of `sent` are running */
  list unsent, sent;
  size_t unsent_count;
  task settle; /* calls udp_settle_sends in the pending phase */
} udp;

/* 0 if the handle is an open UDP socket with a descriptor. */
int udp_check(const rondo_handle *handle);

/* Makes the watcher and the handle's activity agree with what there is to do. Fails as watcher_set
 * does, so never after one success. */
int udp_update(udp *socket);

/* `has_errors` says that the kernel's queue of error reports is worth reading too. */
void udp_receive(udp *socket, bool has_errors);
void udp_drop_kept(udp *socket);

/* Sends what the kernel takes, and runs the callbacks of the sends that have ended. */
void udp_settle_sends(udp *socket);
void udp_cancel_sends(udp *socket);

#endif
