/* The other end of a descriptor: whether it belongs to the world, and what it has sent. */
#ifndef SCHEDULE_PEER_H
#define SCHEDULE_PEER_H

#include <stdbool.h>
#include <stdint.h>

/* A write of up to this size reaches a pipe whole, so no reader can see a part of it. */
enum { ATOMIC_PIPE_WRITE = 4096 };

/* The same for a Unix socket, and for TCP within a machine, whose first segments are of this size.
 */
enum { ATOMIC_SOCKET_WRITE = 32768 };

/* A local one is a socket pair; a named one is a Unix socket with a path. */
typedef enum medium {
  MEDIUM_OTHER,
  MEDIUM_LOCAL,
  MEDIUM_NAMED,
  MEDIUM_TCP,
  MEDIUM_LISTENER
} medium;

/* A TCP socket's, or 0. */
typedef struct ports {
  unsigned own, other;
} ports;

/* Also tells the world of a TCP socket's port, and turns off the delays that the kernel counts in
 * real time. */
medium peer_inspect(int fd, ports *ports);

/* Whether nothing outside the world can make the descriptor ready, or is expected to. */
bool peer_is_inside(int fd, medium medium);

/* Whether the socket is connected to something outside the world. */
bool peer_is_outside(int fd, medium medium);

/* Whether the kernel holds bytes back that the peer has room for, or may have. */
bool peer_has_bytes_under_way(int fd);

/* The most that one TCP segment from the peer is sure to hold. */
uint32_t peer_segment_size(int fd);

/* Of the `size` bytes that wait in a Unix socket, how many came with the first write, or with the
 * first part of a long one. */
uint32_t peer_first_write(int fd, uint32_t size);

#endif
