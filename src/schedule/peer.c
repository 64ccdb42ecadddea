#include "schedule/peer.h"

#include <linux/sockios.h>
#include <linux/tcp.h>
#include <rondo/address.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "schedule/world.h"

static int option_of(int fd, int name) {
  int value = 0;
  return getsockopt(fd, SOL_SOCKET, name, &value, &(socklen_t){sizeof value}) < 0 ? -1 : value;
}

/* It lies at the same offset in both families. */
static unsigned port_of(const rondo_address *address) { return ntohs(address->v4.sin_port); }

static bool has_path(int fd) {
  struct sockaddr unused;
  socklen_t own = 0, other = 0;
  getsockname(fd, &unused, &own);
  getpeername(fd, &unused, &other);
  return own > sizeof(sa_family_t) || other > sizeof(sa_family_t);
}

medium peer_inspect(int fd, ports *ports) {
  rondo_address own = {0}, other = {0};
  if (getsockname(fd, &own.any, &(socklen_t){sizeof own}) < 0) return MEDIUM_OTHER;
  if (option_of(fd, SO_TYPE) != SOCK_STREAM) return MEDIUM_OTHER;
  if (own.any.sa_family != AF_UNIX) {
    atomic_fetch_or(&this_world->ports[port_of(&own) / 8], 1 << port_of(&own) % 8);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    getpeername(fd, &other.any, &(socklen_t){sizeof other});
    *ports = (struct ports){port_of(&own), port_of(&other)};
  }
  if (option_of(fd, SO_ACCEPTCONN) > 0) return MEDIUM_LISTENER;
  if (own.any.sa_family != AF_UNIX) return MEDIUM_TCP;
  return has_path(fd) ? MEDIUM_NAMED : MEDIUM_LOCAL;
}

static bool is_this_machine(const rondo_address *peer, const rondo_address *own) {
  if (peer->any.sa_family == AF_INET)
    return peer->v4.sin_addr.s_addr == own->v4.sin_addr.s_addr ||
           ntohl(peer->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  return memcmp(&peer->v6.sin6_addr, &own->v6.sin6_addr, sizeof own->v6.sin6_addr) == 0;
}

/* The peer's port, or 0 if it is not on this machine. */
static unsigned local_port_of_peer(int fd) {
  rondo_address peer = {0}, own = {0};
  if (getpeername(fd, &peer.any, &(socklen_t){sizeof peer}) < 0) return 0;
  if (getsockname(fd, &own.any, &(socklen_t){sizeof own}) < 0) return 0;
  return is_this_machine(&peer, &own) ? port_of(&peer) : 0;
}

static bool tcp_peer_is_inside(int fd) {
  unsigned port = local_port_of_peer(fd);
  return port && this_world->ports[port / 8] >> port % 8 & 1;
}

/* Both ends of a socket pair name the process that made it. */
static bool local_peer_is_inside(int fd) {
  struct ucred peer;
  if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) < 0) return false;
  EACH_ACTOR (each)
    if (each->state >= ACTOR_JOINING && each->pid == peer.pid) return true;
  return false;
}

bool peer_is_inside(int fd, medium medium) {
  if (medium == MEDIUM_TCP) return tcp_peer_is_inside(fd);
  return medium == MEDIUM_LOCAL || medium == MEDIUM_NAMED ? local_peer_is_inside(fd)
                                                          : medium == MEDIUM_LISTENER;
}

bool peer_is_outside(int fd, medium medium) {
  rondo_address peer;
  return (medium == MEDIUM_TCP || medium == MEDIUM_NAMED) &&
         getpeername(fd, &peer.any, &(socklen_t){sizeof peer}) == 0 && !peer_is_inside(fd, medium);
}

bool peer_has_bytes_under_way(int fd) {
  int unsent = 0;
  if (ioctl(fd, SIOCOUTQNSD, &unsent) < 0 || !unsent) return false;
  struct tcp_info state = {.tcpi_snd_wnd = 1};
  getsockopt(fd, IPPROTO_TCP, TCP_INFO, &state, &(socklen_t){sizeof state});
  return state.tcpi_unacked || state.tcpi_snd_wnd >= state.tcpi_snd_mss;
}

uint32_t peer_segment_size(int fd) {
  int size = ATOMIC_SOCKET_WRITE;
  if (!local_port_of_peer(fd))
    getsockopt(fd, IPPROTO_TCP, TCP_MAXSEG, &size, &(socklen_t){sizeof size});
  return size < ATOMIC_SOCKET_WRITE ? (uint32_t)size : ATOMIC_SOCKET_WRITE;
}

/* The kernel keeps each write in a buffer of its own, and counts a buffer only if it could copy all
 * of it. So a peek into room that ends at a bad address fails unless the first write fits. */
static bool first_write_fits(int fd, void *bytes, uint32_t room, uint32_t size) {
  struct iovec parts[] = {{bytes, room}, {NULL, size}};
  return recvmsg(fd, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2}, MSG_PEEK | MSG_DONTWAIT) >
         0;
}

uint32_t peer_first_write(int fd, uint32_t size) {
  uint32_t too_small = 0, enough = size;
  void *bytes = malloc(size);
  while (bytes && enough - too_small > 1) {
    uint32_t middle = (too_small + enough) / 2;
    if (first_write_fits(fd, bytes, middle, size))
      enough = middle;
    else
      too_small = middle;
  }
  free(bytes);
  return enough;
}
