/* A UDP socket's options and multicast groups. */
#include <string.h>

#include "io/udp.h"

enum { MOST_HOPS = 255 };

static int set_option(rondo_handle *socket, int level, int name, const void *value, size_t size) {
  return setsockopt(rondo_handle_fd(socket), level, name, value, (socklen_t)size) ? -errno : 0;
}

static bool is_ipv6(rondo_handle *socket) {
  int family = AF_UNSPEC;
  socklen_t size = sizeof family;
  getsockopt(rondo_handle_fd(socket), SOL_SOCKET, SO_DOMAIN, &family, &size);
  return family == AF_INET6;
}

int rondo_udp_set(rondo_handle *socket, rondo_udp_option option, int value) {
  static const struct {
    int ipv4, ipv6, least;
  } ip_options[] = {
      [RONDO_UDP_TTL] = {IP_TTL, IPV6_UNICAST_HOPS, 1},
      [RONDO_UDP_MULTICAST_TTL] = {IP_MULTICAST_TTL, IPV6_MULTICAST_HOPS, 0},
      [RONDO_UDP_MULTICAST_LOOP] = {IP_MULTICAST_LOOP, IPV6_MULTICAST_LOOP, 0},
  };
  if ((unsigned)option > RONDO_UDP_MULTICAST_LOOP) return -EINVAL;
  if (option != RONDO_UDP_BROADCAST && (value < ip_options[option].least || value > MOST_HOPS))
    return -EINVAL;
  int error = udp_check(socket);
  if (error) return error;
  if (option == RONDO_UDP_BROADCAST)
    return set_option(socket, SOL_SOCKET, SO_BROADCAST, &value, sizeof value);
  if (is_ipv6(socket))
    return set_option(socket, IPPROTO_IPV6, ip_options[option].ipv6, &value, sizeof value);
  return set_option(socket, IPPROTO_IP, ip_options[option].ipv4, &value, sizeof value);
}

/* Zeroed, an interface's address lets the kernel choose in either family. */
static const rondo_address any_interface = {.v6 = {0}};

static int set_ipv4_membership(rondo_handle *socket, bool join, struct in_addr group,
                               struct in_addr interface, const rondo_address *source) {
  if (!source) {
    struct ip_mreq request = {.imr_multiaddr = group, .imr_interface = interface};
    int name = join ? IP_ADD_MEMBERSHIP : IP_DROP_MEMBERSHIP;
    return set_option(socket, IPPROTO_IP, name, &request, sizeof request);
  }
  struct ip_mreq_source request = {
      .imr_multiaddr = group, .imr_interface = interface, .imr_sourceaddr = source->v4.sin_addr};
  int name = join ? IP_ADD_SOURCE_MEMBERSHIP : IP_DROP_SOURCE_MEMBERSHIP;
  return set_option(socket, IPPROTO_IP, name, &request, sizeof request);
}

static int set_ipv6_membership(rondo_handle *socket, bool join, const struct sockaddr_in6 *group,
                               uint32_t interface, const rondo_address *source) {
  if (!source) {
    struct ipv6_mreq request = {group->sin6_addr, interface};
    int name = join ? IPV6_JOIN_GROUP : IPV6_LEAVE_GROUP;
    return set_option(socket, IPPROTO_IPV6, name, &request, sizeof request);
  }
  struct group_source_req request = {.gsr_interface = interface};
  memcpy(&request.gsr_group, group, sizeof *group);
  memcpy(&request.gsr_source, &source->v6, sizeof source->v6);
  int name = join ? MCAST_JOIN_SOURCE_GROUP : MCAST_LEAVE_SOURCE_GROUP;
  return set_option(socket, IPPROTO_IPV6, name, &request, sizeof request);
}

static int set_membership(rondo_handle *socket, bool join, const rondo_address *group,
                          const rondo_address *interface, const rondo_address *source) {
  int error = group ? udp_check(socket) : -EINVAL;
  if (error) return error;
  sa_family_t family = group->any.sa_family;
  if (interface && interface->any.sa_family != family) return -EINVAL;
  if (source && source->any.sa_family != family) return -EINVAL;
  if (!interface) interface = &any_interface;
  if (family == AF_INET)
    return set_ipv4_membership(socket, join, group->v4.sin_addr, interface->v4.sin_addr, source);
  if (family == AF_INET6)
    return set_ipv6_membership(socket, join, &group->v6, interface->v6.sin6_scope_id, source);
  return -EINVAL;
}

int rondo_udp_join(rondo_handle *socket, const rondo_address *group, const rondo_address *interface,
                   const rondo_address *source) {
  return set_membership(socket, true, group, interface, source);
}

int rondo_udp_leave(rondo_handle *socket, const rondo_address *group,
                    const rondo_address *interface, const rondo_address *source) {
  return set_membership(socket, false, group, interface, source);
}

int rondo_udp_set_multicast_interface(rondo_handle *socket, const rondo_address *interface) {
  int error = udp_check(socket);
  if (error) return error;
  bool ipv6 = interface ? interface->any.sa_family == AF_INET6 : is_ipv6(socket);
  if (!interface) interface = &any_interface;
  if (ipv6)
    return set_option(socket, IPPROTO_IPV6, IPV6_MULTICAST_IF, &interface->v6.sin6_scope_id,
                      sizeof interface->v6.sin6_scope_id);
  return set_option(socket, IPPROTO_IP, IP_MULTICAST_IF, &interface->v4.sin_addr,
                    sizeof interface->v4.sin_addr);
}
