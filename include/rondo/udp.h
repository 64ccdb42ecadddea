/* UDP over IPv4 and IPv6. A socket is active while it receives or has unfinished sends. */
#ifndef RONDO_UDP_H
#define RONDO_UDP_H

#include <rondo/address.h>
#include <rondo/stream.h>

enum rondo_udp_flags {
  RONDO_UDP_IPV6_ONLY = 1 << 0,     /* an IPv6 socket gets no IPv4 datagrams */
  RONDO_UDP_REUSE_ADDRESS = 1 << 1, /* several sockets share the port, and each gets multicasts */
  RONDO_UDP_REUSE_PORT = 1 << 2,    /* several sockets share the port and its datagrams */
  RONDO_UDP_REPORT_ERRORS = 1 << 3, /* receive every ICMP error, even when not connected */
};

/* Makes a socket that is bound to `address`; port 0 picks a free one, which rondo_local_address
 * gives. Errors are those of bind(2), such as -EADDRINUSE. */
RONDO_API int rondo_udp_open(rondo_loop *loop, rondo_handle **socket, const rondo_address *address,
                             unsigned flags);

/* From now on, receives only from `peer`, and sends there by default. NULL undoes that. */
RONDO_API int rondo_udp_connect(rondo_handle *socket, const rondo_address *peer);

enum rondo_datagram_flags {
  RONDO_DATAGRAM_REPORT = 1 << 0, /* `status` is an ICMP error, and `from` its sender */
};

/* The loop's, and good only until the callback returns. Later releases add fields at the end. */
typedef struct rondo_datagram {
  int status;     /* 0, or an error such as -ECONNREFUSED, after which receiving goes on */
  unsigned flags; /* rondo_datagram_flags */
  const char *data;
  size_t size;               /* may be 0: a datagram can be empty */
  const rondo_address *from; /* NULL with an error that is no report */
} rondo_datagram;

/* Runs in poll, once for each datagram. */
typedef void (*rondo_datagram_fn)(void *context, rondo_handle *socket,
                                  const rondo_datagram *datagram);

/* Starts or resumes receiving. Datagrams come from the kernel in batches; those that are left of
 * one at a stop are kept for the next start. */
RONDO_API int rondo_udp_receive_start(rondo_handle *socket, rondo_datagram_fn fn, void *context);
RONDO_API int rondo_udp_receive_stop(rondo_handle *socket);

/* Sends a datagram after all earlier ones; `to` is NULL for a connected socket's peer. If the
 * kernel has no room it is copied, so `data` is the caller's again on return. `done` runs once the
 * kernel has taken or refused it: in poll, or in the pending phase if that happened at once. If
 * `done` is NULL, a refusal that comes at once, such as -EMSGSIZE, is the result. */
RONDO_API int rondo_udp_send(rondo_handle *socket, const void *data, size_t size,
                             const rondo_address *to, rondo_status_fn done, void *context);

/* How many datagrams wait for room in the kernel. */
RONDO_API size_t rondo_udp_send_queued(const rondo_handle *socket);

/* One datagram, made of pieces. */
typedef struct rondo_message {
  const struct iovec *pieces;
  size_t count;
  const rondo_address *to; /* NULL for a connected socket's peer */
} rondo_message;

/* Sends as many of the messages as the kernel takes now, with few system calls, and gives that
 * number. If it is none, gives the first one's error: -EAGAIN if there is no room, or if earlier
 * datagrams are waiting for it. */
RONDO_API ssize_t rondo_udp_try_send(rondo_handle *socket, const rondo_message *messages,
                                     size_t count);

typedef enum rondo_udp_option {
  RONDO_UDP_BROADCAST,      /* 1 allows sending to broadcast addresses */
  RONDO_UDP_TTL,            /* 1 to 255 hops */
  RONDO_UDP_MULTICAST_TTL,  /* 0 to 255 hops; 1 at first */
  RONDO_UDP_MULTICAST_LOOP, /* 0 keeps the socket's multicasts from this host */
} rondo_udp_option;

RONDO_API int rondo_udp_set(rondo_handle *socket, rondo_udp_option option, int value);

/* Joins or leaves a multicast group: for every sender, or for `source` alone unless that is NULL.
 * An `interface` is named by its IPv4 address or by an IPv6 address's scope, as in "::%eth0"; NULL
 * lets the kernel choose. Ports do not matter, and the families must agree. -ENODEV if no interface
 * fits. */
RONDO_API int rondo_udp_join(rondo_handle *socket, const rondo_address *group,
                             const rondo_address *interface, const rondo_address *source);
RONDO_API int rondo_udp_leave(rondo_handle *socket, const rondo_address *group,
                              const rondo_address *interface, const rondo_address *source);

/* Where the socket's multicasts leave the host. */
RONDO_API int rondo_udp_set_multicast_interface(rondo_handle *socket,
                                                const rondo_address *interface);

#endif
