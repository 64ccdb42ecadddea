/* Opening, connecting, listening and reading, for a stream of any type. */
#include "stream.h"

#include <errno.h>
#include <rondo/private/layer.h>
#include <unistd.h>

#include "descriptor.h"
#include "host.h"

enum {
  SUGGESTED_BUFFER_SIZE = 64 * 1024,
  LATE_END_VERSION = 0x013400, /* since 1.52, the end comes one poll after the last bytes */
};

int layer_stream_init(uv_loop_t *loop, uv_stream_t *stream, uv_handle_type type) {
  rondo_kind kind = type == UV_TCP   ? RONDO_KIND_TCP
                    : type == UV_TTY ? RONDO_KIND_TERMINAL
                                     : RONDO_KIND_PIPE;
  rondo_handle *counterpart;
  int error = rondo_stream_create(inner_loop(loop), &counterpart, kind);
  if (error) return error;
  layer_handle_init(loop, stream, type, counterpart);
  rondo_write_count_in(counterpart, &stream->write_queue_size);
  stream->alloc_cb = NULL;
  stream->read_cb = NULL;
  stream->connection_cb = NULL;
  stream->connect_req = NULL;
  stream->shutdown_req = NULL;
  stream->io_watcher.fd = stream->accepted_fd = -1;
  stream->delayed_error = 0;
  return 0;
}

int layer_stream_open(uv_stream_t *stream, int fd, unsigned flags) {
  flags |= RONDO_STREAM_SIGPIPE | (fd <= STDERR_FILENO ? RONDO_STREAM_BORROWED : 0);
  if (stream->type == UV_NAMED_PIPE && ((uv_pipe_t *)stream)->ipc) flags |= RONDO_STREAM_PASS_FDS;
  if (host_version() < LATE_END_VERSION) flags |= RONDO_STREAM_PROMPT_END;
  int error = rondo_stream_open(inner(stream), fd, flags);
  if (error || stream->io_watcher.fd == fd) return error;
  stream->io_watcher.fd = fd;
  return stream->type == UV_TCP ? layer_tcp_opened((uv_tcp_t *)stream) : 0;
}

void layer_stream_closing(uv_stream_t *stream) {
  if (stream->accepted_fd >= 0) close(stream->accepted_fd);
  stream->io_watcher.fd = stream->accepted_fd = -1;
  FLAGS(stream) &= ~STREAM_READING;
}

static void on_connect(void *context, int status) {
  uv_connect_t *request = context;
  request->handle->connect_req = NULL;
  request->handle->delayed_error = 0;
  NAME_CALLBACK(request->handle, request->cb);
  if (request->cb) request->cb(request, status);
}

int layer_stream_connect(uv_connect_t *request, uv_stream_t *stream, const struct sockaddr *address,
                         socklen_t length, int error, uv_connect_cb callback) {
  error = error ? rondo_stream_fail_connect(inner(stream), error, on_connect, request)
                : rondo_stream_connect(inner(stream), address, length, on_connect, request);
  if (error) return error;
  request->type = UV_CONNECT;
  request->handle = stream;
  request->cb = callback;
  stream->connect_req = request;
  return 0;
}

/* libuv tells of no failure here. The client waits in the handle until uv_accept takes it. */
static void on_accept(void *context, int fd) {
  uv_stream_t *server = context;
  if (fd < 0) return;
  server->accepted_fd = fd;
  NAME_CALLBACK(server, server->connection_cb);
  server->connection_cb(server, 0);
  if (server->accepted_fd >= 0) rondo_listener_pause(inner(server), true);
}

int uv_listen(uv_stream_t *stream, int backlog, uv_connection_cb callback) {
  if (FLAGS(stream) & LAYER_CLOSING) return UV_EINVAL;
  int error = stream->type == UV_TCP          ? layer_tcp_before_listen((uv_tcp_t *)stream)
              : stream->type == UV_NAMED_PIPE ? layer_pipe_before_listen((uv_pipe_t *)stream)
                                              : UV_EINVAL;
  if (!error) error = rondo_stream_listen(inner(stream), backlog, on_accept, stream);
  if (error) return error;
  stream->connection_cb = callback;
  return rondo_listener_pause(inner(stream), stream->accepted_fd >= 0);
}

static int take_client(uv_stream_t *server) {
  int fd = server->accepted_fd;
  if (fd < 0) return rondo_received_fd_take(inner(server));
  server->accepted_fd = -1;
  rondo_listener_pause(inner(server), false);
  return fd;
}

int uv_accept(uv_stream_t *server, uv_stream_t *client) {
  if (server->accepted_fd < 0 && rondo_received_fd_count(inner(server)) <= 0) return UV_EAGAIN;
  if (client->type != UV_TCP && client->type != UV_NAMED_PIPE && client->type != UV_UDP)
    return UV_EINVAL;
  bool from_another_process = server->accepted_fd < 0;
  int fd = take_client(server);
  if (fd < 0) return fd;
  if (from_another_process) rondo_stream_share(inner(client));
  int error = client->type == UV_UDP
                  ? uv_udp_open((uv_udp_t *)client, fd)
                  : layer_stream_open(client, fd, RONDO_STREAM_READABLE | RONDO_STREAM_WRITABLE);
  if (error && rondo_handle_fd(inner(client)) != fd) close(fd);
  return error;
}

/* What alloc_cb gave waits here for read_cb. */
static uv_buf_t *lent_buffer(uv_stream_t *stream) { return (uv_buf_t *)&stream->write_queue; }

static struct iovec supply_buffer(void *context) {
  uv_stream_t *stream = context;
  uv_buf_t *buffer = lent_buffer(stream);
  *buffer = (uv_buf_t){NULL, 0};
  stream->alloc_cb((uv_handle_t *)stream, SUGGESTED_BUFFER_SIZE, buffer);
  return (struct iovec){buffer->base, buffer->len};
}

static void on_read(void *context, rondo_handle *counterpart, const char *data, ssize_t size) {
  (void)data;
  uv_stream_t *stream = context;
  uv_buf_t buffer = *lent_buffer(stream);
  if (!rondo_is_active(counterpart)) FLAGS(stream) &= ~STREAM_READING;
  NAME_CALLBACK(stream, stream->read_cb);
  stream->read_cb(stream, size == 0 ? UV_EOF : size == -EAGAIN ? 0 : size, &buffer);
}

int uv_read_start(uv_stream_t *stream, uv_alloc_cb alloc_cb, uv_read_cb read_cb) {
  if (!stream || !alloc_cb || !read_cb || FLAGS(stream) & LAYER_CLOSING) return UV_EINVAL;
  if (FLAGS(stream) & STREAM_READING) return UV_EALREADY;
  int error = rondo_read_start_into(inner(stream), supply_buffer, on_read, stream);
  if (error) return error;
  FLAGS(stream) |= STREAM_READING;
  stream->alloc_cb = alloc_cb;
  stream->read_cb = read_cb;
  return 0;
}

int uv_read_stop(uv_stream_t *stream) {
  if (!(FLAGS(stream) & STREAM_READING)) return 0;
  FLAGS(stream) &= ~STREAM_READING;
  return rondo_read_stop(inner(stream));
}

int uv_is_readable(const uv_stream_t *stream) {
  return (rondo_stream_get_flags(inner(stream)) & RONDO_STREAM_READABLE) != 0;
}

int uv_is_writable(const uv_stream_t *stream) {
  return (rondo_stream_get_flags(inner(stream)) & RONDO_STREAM_WRITABLE) != 0;
}

int uv_stream_set_blocking(uv_stream_t *stream, int blocking) {
  return layer_set_nonblocking(stream->io_watcher.fd, !blocking);
}
