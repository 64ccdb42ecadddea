/* uv_pipe_t: pipes and Unix sockets. */
#include <rondo/private/layer.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "descriptor.h"
#include "host.h"
#include "stream.h"

enum {
  NAME_OFFSET = offsetof(struct sockaddr_un, sun_path),
  NAME_SIZE = sizeof(struct sockaddr_un) - NAME_OFFSET,
  FIRST_WITH_LENGTHS = 0x012e00,
  FIRST_WITHOUT_PADDING = 0x013000,
  FIRST_TO_REPLACE_MODE = 0x013300,
};

typedef struct unix_name {
  struct sockaddr_un address;
  char terminator; /* ends a path that fills sun_path */
  socklen_t length;
} unix_name;

/* The padding is part of an abstract name, so a peer that runs without rondo expects it. */
static bool pads_abstract_names(void) {
  return host_version() >= FIRST_WITH_LENGTHS && host_version() < FIRST_WITHOUT_PADDING;
}

/* Before 1.46 a path kept its terminator, and the empty string meant the abstract name that is all
 * zeros. Node 18 uses that for every abstract name. */
static size_t measure_string(const char **text) {
  static const char zeros[NAME_SIZE];
  if (host_version() >= FIRST_WITH_LENGTHS) return strlen(*text);
  if (**text) return strnlen(*text, NAME_SIZE - 1);
  *text = zeros;
  return sizeof zeros;
}

/* A name that starts with a zero byte is abstract. One that is too long is cut, as libuv documents,
 * unless the flags forbid it. */
static int read_name(unix_name *name, const char *text, size_t length, unsigned flags) {
  if (!text || (flags & ~(unsigned)UV_PIPE_NO_TRUNCATE)) return UV_EINVAL;
  bool is_path = length && text[0];
  if (is_path && memchr(text, 0, length)) return UV_EINVAL;
  if (length > NAME_SIZE) {
    if (flags) return UV_EINVAL;
    length = NAME_SIZE;
  }
  *name = (unix_name){.address.sun_family = AF_UNIX};
  memcpy(name->address.sun_path, text, length);
  name->length = NAME_OFFSET + (is_path || pads_abstract_names() ? NAME_SIZE : (socklen_t)length);
  return 0;
}

int uv_pipe_init(uv_loop_t *loop, uv_pipe_t *handle, int ipc) {
  handle->ipc = ipc;
  handle->pipe_fname = NULL;
  return layer_stream_init(loop, (uv_stream_t *)handle, UV_NAMED_PIPE);
}

int uv_pipe_open(uv_pipe_t *handle, uv_file file) {
  if (rondo_is_watched(inner_loop(handle->loop), file)) return UV_EEXIST;
  int flags = layer_descriptor_access(file);
  if (flags < 0) return flags;
  int error = layer_set_nonblocking(file, true);
  return error ? error : layer_stream_open((uv_stream_t *)handle, file, (unsigned)flags);
}

static int bind_socket(uv_pipe_t *handle, const unix_name *name) {
  int fd = layer_socket(AF_UNIX, SOCK_STREAM);
  if (fd < 0) return fd;
  int error = bind(fd, (const struct sockaddr *)&name->address, name->length) ? -errno : 0;
  if (!error) error = layer_stream_open((uv_stream_t *)handle, fd, 0);
  if (error) close(fd);
  /* libuv gives what Windows gives for a missing directory. */
  return error == UV_ENOENT ? UV_EACCES : error;
}

int uv_pipe_bind2(uv_pipe_t *handle, const char *name, size_t length, unsigned flags) {
  unix_name parsed;
  int error = read_name(&parsed, name, length, flags);
  if (error) return error;
  if (handle->io_watcher.fd >= 0 || (FLAGS(handle) & LAYER_CLOSING)) return UV_EINVAL;

  char *path = NULL;
  if (parsed.address.sun_path[0]) {
    path = host_strdup((const char *)&parsed + NAME_OFFSET);
    if (!path) return UV_ENOMEM;
  }
  error = bind_socket(handle, &parsed);
  if (error)
    host_free(path);
  else
    handle->pipe_fname = path;
  return error;
}

int uv_pipe_bind(uv_pipe_t *handle, const char *name) {
  size_t length = measure_string(&name);
  return uv_pipe_bind2(handle, name, length, 0);
}

int layer_pipe_before_listen(uv_pipe_t *pipe) {
  return pipe->io_watcher.fd < 0 || pipe->ipc ? UV_EINVAL : 0;
}

/* The file goes while the socket is still open: afterwards the name could be somebody else's. */
void layer_pipe_closing(uv_pipe_t *pipe) {
  if (!pipe->pipe_fname) return;
  unlink(pipe->pipe_fname);
  host_free((char *)pipe->pipe_fname);
  pipe->pipe_fname = NULL;
}

static int query_name(const uv_pipe_t *handle, bool peer, unix_name *name) {
  int fd = handle->io_watcher.fd;
  if (fd < 0 || (FLAGS(handle) & LAYER_CLOSING)) return UV_EBADF;
  *name = (unix_name){.length = sizeof name->address};
  struct sockaddr *address = (struct sockaddr *)&name->address;
  if (peer) return getpeername(fd, address, &name->length) ? -errno : 0;
  return getsockname(fd, address, &name->length) ? -errno : 0;
}

static int give_socket(uv_pipe_t *handle) {
  int fd = layer_socket(AF_UNIX, SOCK_STREAM);
  if (fd < 0) return fd;
  int error = layer_stream_open((uv_stream_t *)handle, fd, 0);
  if (error) close(fd);
  return error;
}

int uv_pipe_connect2(uv_connect_t *request, uv_pipe_t *handle, const char *name, size_t length,
                     unsigned flags, uv_connect_cb callback) {
  uv_stream_t *stream = (uv_stream_t *)handle;
  unix_name parsed;
  int error = length ? read_name(&parsed, name, length, flags) : UV_EINVAL;
  if (error) return error;
  bool is_new = handle->io_watcher.fd < 0;
  error = layer_stream_connect(request, stream, (struct sockaddr *)&parsed.address, parsed.length,
                               is_new ? give_socket(handle) : 0, callback);
  /* A Unix socket connects at once or not at all, and only then may be read and written. */
  if (error || !is_new || query_name(handle, true, &parsed)) return error;
  return layer_stream_open(stream, handle->io_watcher.fd,
                           RONDO_STREAM_READABLE | RONDO_STREAM_WRITABLE);
}

void uv_pipe_connect(uv_connect_t *req, uv_pipe_t *handle, const char *name, uv_connect_cb cb) {
  size_t length = measure_string(&name);
  int error = uv_pipe_connect2(req, handle, name, length, 0, cb);
  if (error) layer_stream_connect(req, (uv_stream_t *)handle, NULL, 0, error, cb);
}

/* A path is terminated and an abstract name is not. `*size` never counts the terminator, except to
 * say how much room is needed. */
static int copy_name(const uv_pipe_t *handle, bool peer, char *buffer, size_t *size) {
  if (!buffer || !size || !*size) return UV_EINVAL;
  size_t room = *size;
  *size = 0;
  unix_name name;
  int error = query_name(handle, peer, &name);
  if (error) return error;

  const char *text = (const char *)&name + NAME_OFFSET;
  size_t length = text[0] ? strlen(text) : name.length - NAME_OFFSET;
  size_t needed = text[0] ? length + 1 : length;
  *size = needed > room ? needed : length;
  if (needed > room) return UV_ENOBUFS;
  buffer[0] = 0;
  memcpy(buffer, text, needed);
  return 0;
}

int uv_pipe_getsockname(const uv_pipe_t *handle, char *buffer, size_t *size) {
  return copy_name(handle, false, buffer, size);
}

int uv_pipe_getpeername(const uv_pipe_t *handle, char *buffer, size_t *size) {
  return copy_name(handle, true, buffer, size);
}

int uv_pipe_chmod(uv_pipe_t *handle, int flags) {
  if (!handle || handle->io_watcher.fd < 0) return UV_EBADF;
  if (!flags || (flags & ~(UV_READABLE | UV_WRITABLE))) return UV_EINVAL;
  unix_name name;
  int error = query_name(handle, false, &name);
  if (error) return error;
  mode_t mode = (flags & UV_READABLE ? 0444 : 0) | (flags & UV_WRITABLE ? 0222 : 0);
  const char *path = (const char *)&name + NAME_OFFSET;
  if (host_version() < FIRST_TO_REPLACE_MODE) {
    struct stat present;
    if (TEMP_FAILURE_RETRY(stat(path, &present))) return -errno;
    if ((present.st_mode & mode) == mode) return 0;
    mode |= present.st_mode;
  }
  return TEMP_FAILURE_RETRY(chmod(path, mode)) ? -errno : 0;
}

int uv_pipe_pending_count(uv_pipe_t *handle) {
  int count = handle->ipc ? rondo_received_fd_count(inner(handle)) : 0;
  return count < 0 ? 0 : count;
}

uv_handle_type uv_pipe_pending_type(uv_pipe_t *handle) {
  if (!uv_pipe_pending_count(handle)) return UV_UNKNOWN_HANDLE;
  return layer_descriptor_type(rondo_received_fd_peek(inner(handle)));
}
