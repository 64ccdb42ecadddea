/* IPv4 and IPv6 addresses. */
#ifndef RONDO_ADDRESS_H
#define RONDO_ADDRESS_H

#include <netinet/in.h>
#include <rondo/types.h>

typedef union rondo_address {
  struct sockaddr any;
  struct sockaddr_in v4;
  struct sockaddr_in6 v6;
} rondo_address;

/* Reads a numeric host: "127.0.0.1", "::1" or "fe80::1%eth0". Names need a lookup. -EINVAL if the
 * host is none of those or the port is outside 0 to 65535, -ENODEV for an unknown interface. */
RONDO_API int rondo_address_parse(rondo_address *address, const char *host, int port);

/* Writes the numeric host. -ENOSPC if it does not fit; RONDO_HOST_SIZE always does. */
#define RONDO_HOST_SIZE 64
RONDO_API int rondo_address_host(const rondo_address *address, char *text, size_t size);
RONDO_API int rondo_address_port(const rondo_address *address);

/* The length that socket calls take with this address. */
RONDO_API socklen_t rondo_address_length(const rondo_address *address);

/* The two ends of a TCP or UDP handle. -EAFNOSUPPORT for another kind of socket. */
RONDO_API int rondo_local_address(const rondo_handle *handle, rondo_address *address);
RONDO_API int rondo_peer_address(const rondo_handle *handle, rondo_address *address);

#endif
