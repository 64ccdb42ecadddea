/* Bare descriptors: what they are, and making pairs of them. */
#include "descriptor.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "stream.h"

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

/* Hands over a new pair, on which setting a flag cannot fail. */
static int finish_pair(int result[2], const int pair[2], int first_flags, int second_flags) {
  if (first_flags & UV_NONBLOCK_PIPE) layer_set_nonblocking(pair[0], true);
  if (second_flags & UV_NONBLOCK_PIPE) layer_set_nonblocking(pair[1], true);
  result[0] = pair[0];
  result[1] = pair[1];
  return 0;
}

int uv_pipe(uv_file fds[2], int read_flags, int write_flags) {
  int pair[2];
  if (pipe2(pair, O_CLOEXEC)) return -errno;
  return finish_pair(fds, pair, read_flags, write_flags);
}

int uv_socketpair(int type, int protocol, uv_os_sock_t socket_vector[2], int flags0, int flags1) {
  int pair[2];
  if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, protocol, pair)) return -errno;
  return finish_pair(socket_vector, pair, flags0, flags1);
}
