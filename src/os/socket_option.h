/* Setting a socket option whose value is an int. */
#ifndef OS_SOCKET_OPTION_H
#define OS_SOCKET_OPTION_H

#include <errno.h>
#include <limits.h>
#include <sys/socket.h>

/* Returns 0 or a negative errno. A value above INT_MAX counts as INT_MAX. */
static inline int socket_set(int fd, int level, int name, unsigned value) {
  int number = value > INT_MAX ? INT_MAX : (int)value;
  return setsockopt(fd, level, name, &number, sizeof number) < 0 ? -errno : 0;
}

#endif
