#include <arpa/inet.h>
#include <errno.h>
#include <net/if.h>
#include <netdb.h>
#include <rondo/address.h>
#include <rondo/handle.h>
#include <stdlib.h>
#include <string.h>

static int parse_zone(const char *zone, uint32_t *index) {
  char *end;
  unsigned long number = strtoul(zone, &end, 10);
  *index = *zone && !*end && number <= UINT32_MAX ? (uint32_t)number : if_nametoindex(zone);
  return *index ? 0 : -ENODEV;
}

int rondo_address_parse(rondo_address *address, const char *host, int port) {
  if (!address || !host || port < 0 || port > UINT16_MAX) return -EINVAL;
  *address = (rondo_address){.v6 = {0}};
  if (inet_pton(AF_INET, host, &address->v4.sin_addr) == 1) {
    address->v4.sin_family = AF_INET;
    address->v4.sin_port = htons((uint16_t)port);
    return 0;
  }
  char digits[INET6_ADDRSTRLEN] = {0};
  size_t length = strcspn(host, "%");
  if (length >= sizeof digits) return -EINVAL;
  if (inet_pton(AF_INET6, memcpy(digits, host, length), &address->v6.sin6_addr) != 1)
    return -EINVAL;
  address->v6.sin6_family = AF_INET6;
  address->v6.sin6_port = htons((uint16_t)port);
  return host[length] ? parse_zone(host + length + 1, &address->v6.sin6_scope_id) : 0;
}

socklen_t rondo_address_length(const rondo_address *address) {
  if (!address) return 0;
  return address->any.sa_family == AF_INET    ? sizeof address->v4
         : address->any.sa_family == AF_INET6 ? sizeof address->v6
                                              : 0;
}

int rondo_address_host(const rondo_address *address, char *text, size_t size) {
  socklen_t length = rondo_address_length(address);
  if (!length || !text) return -EINVAL;
  socklen_t room = size < RONDO_HOST_SIZE ? (socklen_t)size : RONDO_HOST_SIZE;
  return room && !getnameinfo(&address->any, length, text, room, NULL, 0, NI_NUMERICHOST) ? 0
                                                                                          : -ENOSPC;
}

int rondo_address_port(const rondo_address *address) {
  /* The port is at the same place in both families. */
  return rondo_address_length(address) ? ntohs(address->v4.sin_port) : -EINVAL;
}

static int address_of(const rondo_handle *handle, rondo_address *address, bool peer) {
  int fd = address ? rondo_handle_fd(handle) : -EINVAL;
  if (fd < 0) return fd;
  socklen_t length = sizeof *address;
  if ((peer ? getpeername(fd, &address->any, &length) : getsockname(fd, &address->any, &length)) <
      0)
    return -errno;
  return rondo_address_length(address) ? 0 : -EAFNOSUPPORT;
}

int rondo_local_address(const rondo_handle *handle, rondo_address *address) {
  return address_of(handle, address, false);
}

int rondo_peer_address(const rondo_handle *handle, rondo_address *address) {
  return address_of(handle, address, true);
}
