/* Whether the other end of a descriptor belongs to the world. */
#ifndef SCHEDULE_PEER_H
#define SCHEDULE_PEER_H

#include <stdbool.h>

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
medium peer_enrol(int fd, ports *ports);

/* Whether nothing outside the world can make the descriptor ready, or is expected to. */
bool peer_is_inside(int fd, medium medium);

/* Whether the kernel holds bytes back that the peer has room for, or may have. */
bool peer_has_bytes_under_way(int fd);

#endif
