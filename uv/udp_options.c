/* A uv_udp_t's options and multicast groups. */
#include <arpa/inet.h>
#include <net/if.h>
#include <string.h>

#include "udp.h"

int uv_udp_set_broadcast(uv_udp_t *handle, int on) {
  return rondo_udp_set(inner(handle), RONDO_UDP_BROADCAST, on);
}

int uv_udp_set_ttl(uv_udp_t *handle, int ttl) {
  return rondo_udp_set(inner(handle), RONDO_UDP_TTL, ttl);
}

int uv_udp_set_multicast_ttl(uv_udp_t *handle, int ttl) {
  return rondo_udp_set(inner(handle), RONDO_UDP_MULTICAST_TTL, ttl);
}

int uv_udp_set_multicast_loop(uv_udp_t *handle, int on) {
  return rondo_udp_set(inner(handle), RONDO_UDP_MULTICAST_LOOP, on);
}

/* Unlike rondo_address_parse, libuv takes a scope that names no interface for none at all. */
static int parse(rondo_address *address, const char *text) {
  *address = (rondo_address){.v6 = {.sin6_family = AF_INET}};
  if (inet_pton(AF_INET, text, &address->v4.sin_addr) == 1) return 0;
  char host[INET6_ADDRSTRLEN] = "";
  size_t length = strcspn(text, "%");
  if (length < sizeof host) memcpy(host, text, length);
  address->v6.sin6_family = AF_INET6;
  if (text[length]) address->v6.sin6_scope_id = if_nametoindex(text + length + 1);
  return inet_pton(AF_INET6, host, &address->v6.sin6_addr) == 1 ? 0 : UV_EINVAL;
}

int uv_udp_set_multicast_interface(uv_udp_t *handle, const char *interface_addr) {
  rondo_address interface;
  if (interface_addr && parse(&interface, interface_addr)) return UV_EINVAL;
  return rondo_udp_set_multicast_interface(inner(handle), interface_addr ? &interface : NULL);
}

static int set_membership(uv_udp_t *handle, const char *group_text, const char *interface_text,
                          const char *source_text, uv_membership membership) {
  rondo_address group, interface, source;
  if (parse(&group, group_text) || (source_text && parse(&source, source_text))) return UV_EINVAL;
  int error = layer_udp_ensure_socket(handle, group.any.sa_family, RONDO_UDP_REUSE_ADDRESS);
  if (error) return error;
  if (interface_text && parse(&interface, interface_text)) return UV_EINVAL;
  if (membership != UV_JOIN_GROUP && membership != UV_LEAVE_GROUP) return UV_EINVAL;
  return (membership == UV_JOIN_GROUP ? rondo_udp_join : rondo_udp_leave)(
      inner(handle), &group, interface_text ? &interface : NULL, source_text ? &source : NULL);
}

int uv_udp_set_membership(uv_udp_t *handle, const char *multicast_addr, const char *interface_addr,
                          uv_membership membership) {
  return set_membership(handle, multicast_addr, interface_addr, NULL, membership);
}

int uv_udp_set_source_membership(uv_udp_t *handle, const char *multicast_addr,
                                 const char *interface_addr, const char *source_addr,
                                 uv_membership membership) {
  return set_membership(handle, multicast_addr, interface_addr, source_addr, membership);
}
