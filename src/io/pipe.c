#include "io/pipe.h"

#include <rondo/pipe.h>
#include <rondo/watch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "io/listener.h"
#include "io/stream_adopt.h"

enum { BOTH_WAYS = RONDO_STREAM_READABLE | RONDO_STREAM_WRITABLE };

typedef struct unix_name {
  struct sockaddr_un address;
  socklen_t length;
} unix_name;

/* Apart from the stream, so that connections carry nothing for it. */
typedef struct socket_file {
  list link;
  const rondo_handle *listener;
  char *path; /* absolute, so that it survives chdir */
  dev_t device;
  ino_t inode;
  pid_t maker;
} socket_file;

static int start_service(rondo_loop *loop, void *files) {
  (void)loop;
  list_init(files);
  return 0;
}

static const service_type file_service = {
    .slot = SERVICE_SOCKET_FILES,
    .size = sizeof(list),
    .start = start_service,
};

static int remember_file(rondo_handle *listener, const char *path) {
  struct stat status;
  if (stat(path, &status)) return -errno;
  int error = service_start(listener->loop, &file_service);
  if (error) return error;
  char *absolute = realpath(path, NULL);
  if (!absolute) return -errno;
  socket_file *file = malloc(sizeof *file);
  if (!file) {
    free(absolute);
    return -ENOMEM;
  }
  *file = (socket_file){.listener = listener,
                        .path = absolute,
                        .device = status.st_dev,
                        .inode = status.st_ino,
                        .maker = getpid()};
  list_append(listener->loop->services[SERVICE_SOCKET_FILES].state, &file->link);
  return 0;
}

/* A successor's file of the same name stays, and so does that of a fork's parent. */
static void remove_file(socket_file *file) {
  struct stat status;
  if (file->maker == getpid() && !stat(file->path, &status) && status.st_dev == file->device &&
      status.st_ino == file->inode)
    unlink(file->path);
  list_remove(&file->link);
  free(file->path);
  free(file);
}

void pipe_closing(rondo_handle *pipe) {
  list *files = pipe->loop->services[SERVICE_SOCKET_FILES].state;
  if (!files) return;
  LIST_EACH (node, files) {
    socket_file *file = CONTAINER_OF(node, socket_file, link);
    if (file->listener != pipe) continue;
    remove_file(file);
    return;
  }
}

static int parse_name(unix_name *name, const char *text) {
  if (!text || !text[0]) return -EINVAL;
  size_t length = strlen(text);
  if (length > RONDO_UNIX_NAME_MAX) return -ENAMETOOLONG;
  name->address = (struct sockaddr_un){.sun_family = AF_UNIX};
  name->length = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length);
  memcpy(name->address.sun_path, text, length);
  if (text[0] == '@') name->address.sun_path[0] = 0;
  return 0;
}

static int check_arguments(rondo_loop *loop, const void *result, unsigned flags) {
  return !result || (flags & ~(unsigned)RONDO_STREAM_PASS_FDS) ? -EINVAL : loop_check(loop);
}

static int bind_name(rondo_handle *listener, const unix_name *name) {
  const struct sockaddr *address = (const struct sockaddr *)&name->address;
  if (bind(rondo_handle_fd(listener), address, name->length)) return -errno;
  const char *path = name->address.sun_path;
  int error = path[0] ? remember_file(listener, path) : 0;
  if (error) unlink(path);
  return error;
}

int rondo_unix_listen(rondo_loop *loop, rondo_handle **listener, const char *name, unsigned flags,
                      rondo_connection_fn fn, void *context) {
  unix_name parsed;
  rondo_handle *made = NULL;
  int error = fn ? check_arguments(loop, listener, flags) : -EINVAL;
  if (!error) error = parse_name(&parsed, name);
  if (!error) error = stream_with_socket(loop, &made, AF_UNIX, 0);
  if (!error) error = bind_name(made, &parsed);
  if (!error) error = listener_start_connections(made, SOMAXCONN, flags | BOTH_WAYS, fn, context);
  return stream_hand_over(error, made, listener);
}

int rondo_unix_connect(rondo_loop *loop, rondo_handle **stream, const char *name, unsigned flags,
                       rondo_status_fn done, void *context) {
  unix_name parsed;
  rondo_handle *made = NULL;
  int error = check_arguments(loop, stream, flags);
  if (!error) error = parse_name(&parsed, name);
  if (!error) error = stream_with_socket(loop, &made, AF_UNIX, flags | BOTH_WAYS);
  if (error) return error;
  const struct sockaddr *address = (const struct sockaddr *)&parsed.address;
  return stream_hand_over(rondo_stream_connect(made, address, parsed.length, done, context), made,
                          stream);
}

int rondo_unix_pair(rondo_loop *loop, rondo_handle *streams[2], unsigned flags) {
  int error = check_arguments(loop, streams, flags);
  if (error) return error;
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends)) return -errno;
  rondo_handle *first;
  error = stream_adopt(loop, &first, RONDO_KIND_PIPE, ends[0], flags | BOTH_WAYS);
  if (error) {
    close(ends[0]);
    close(ends[1]);
    return error;
  }
  error = stream_adopt(loop, &streams[1], RONDO_KIND_PIPE, ends[1], flags | BOTH_WAYS);
  if (error) close(ends[1]);
  return stream_hand_over(error, first, &streams[0]);
}

int rondo_pipe_open(rondo_loop *loop, rondo_handle **stream, int fd, unsigned flags) {
  int error = check_arguments(loop, stream, flags & ~(unsigned)RONDO_STREAM_BORROWED);
  if (error) return error;
  struct stat status;
  if (fstat(fd, &status)) return -errno;
  if (!S_ISFIFO(status.st_mode) && !S_ISSOCK(status.st_mode)) return -EINVAL;
  if (S_ISFIFO(status.st_mode) && (flags & RONDO_STREAM_PASS_FDS)) return -ENOTSOCK;
  if (rondo_is_watched(loop, fd)) return -EEXIST;
  int status_flags = fcntl(fd, F_GETFL);
  if (fcntl(fd, F_SETFL, status_flags | O_NONBLOCK)) return -errno;
  flags |= stream_flags_for_access(status_flags);
  return stream_adopt(loop, stream, RONDO_KIND_PIPE, fd, flags);
}
