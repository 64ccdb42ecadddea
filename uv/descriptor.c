#include "descriptor.h"

#include <fcntl.h>
#include <rondo/stream.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

static int socket_option(int fd, int name) {
  int value;
  socklen_t size = sizeof value;
  return getsockopt(fd, SOL_SOCKET, name, &value, &size) ? -1 : value;
}

static uv_handle_type socket_type(int fd) {
  int family = socket_option(fd, SO_DOMAIN);
  int type = socket_option(fd, SO_TYPE);
  if (family == AF_UNIX && type == SOCK_STREAM) return UV_NAMED_PIPE;
  if (family != AF_INET && family != AF_INET6) return UV_UNKNOWN_HANDLE;
  if (type == SOCK_STREAM) return UV_TCP;
  return type == SOCK_DGRAM ? UV_UDP : UV_UNKNOWN_HANDLE;
}

uv_handle_type layer_descriptor_type(int fd) {
  struct stat status;
  if (fstat(fd, &status)) return UV_UNKNOWN_HANDLE;
  switch (status.st_mode & S_IFMT) {
    case S_IFCHR:
      return isatty(fd) ? UV_TTY : UV_FILE;
    case S_IFREG:
      return UV_FILE;
    case S_IFIFO:
      return UV_NAMED_PIPE;
    case S_IFSOCK:
      return socket_type(fd);
    default:
      return UV_UNKNOWN_HANDLE;
  }
}

int layer_descriptor_access(int fd) {
  int status_flags = fcntl(fd, F_GETFL);
  if (status_flags < 0) return -errno;
  if ((status_flags & O_ACCMODE) == O_RDONLY) return RONDO_STREAM_READABLE;
  if ((status_flags & O_ACCMODE) == O_WRONLY) return RONDO_STREAM_WRITABLE;
  return RONDO_STREAM_READABLE | RONDO_STREAM_WRITABLE;
}

int layer_set_nonblocking(int fd, bool on) {
  int value = on;
  return ioctl(fd, FIONBIO, &value) < 0 ? -errno : 0;
}

int layer_set_option(int fd, int level, int name, bool on) {
  int value = on;
  return setsockopt(fd, level, name, &value, sizeof value) < 0 ? -errno : 0;
}

int layer_socket(int family, int type) {
  int fd = socket(family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  return fd < 0 ? -errno : fd;
}
