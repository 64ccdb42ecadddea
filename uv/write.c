/* Writing to a stream, and shutting it down. */
#include <assert.h>
#include <rondo/private/layer.h>
#include <string.h>

#include "host.h"
#include "stream.h"

enum { MAX_BUFFERS = 1024 * 1024, NWRITTEN = 5 /* the word in which libuv 1.53 keeps it */ };

static void release_buffers(uv_write_t *request) {
  if (request->bufs != request->bufsml) host_free(request->bufs);
  request->bufs = NULL;
}

static void on_written(void *op, int status, size_t written) {
  uv_write_t *request = OWNER_OF(op, uv_write_t, reserved);
  release_buffers(request);
  request->error = status;
  request->reserved[NWRITTEN] = (void *)written;
  NAME_CALLBACK(request->handle, request->cb);
  if (request->cb) request->cb(request, status);
}

/* Gives the descriptor to send in `fd`, or -1. */
static int check_write(const uv_stream_t *stream, unsigned count, const uv_stream_t *sent,
                       int *fd) {
  *fd = -1;
  if (count < 1 || count > MAX_BUFFERS) return UV_EINVAL;
  if (stream->io_watcher.fd < 0) return UV_EBADF;
  if (!sent) return 0;
  if (!uv_is_writable(stream)) return UV_EPIPE;
  if (!(rondo_stream_get_flags(inner(stream)) & RONDO_STREAM_PASS_FDS)) return UV_EINVAL;
  bool sendable = sent->type == UV_TCP || sent->type == UV_NAMED_PIPE || sent->type == UV_UDP;
  return sendable ? uv_fileno((const uv_handle_t *)sent, fd) : UV_EBADF;
}

int uv_write2(uv_write_t *request, uv_stream_t *stream, const uv_buf_t bufs[], unsigned count,
              uv_stream_t *sent, uv_write_cb callback) {
  assert(rondo_write_op_size() <= sizeof request->reserved);
  int fd, error = check_write(stream, count, sent, &fd);
  if (error) return error;
  size_t size = count * sizeof *bufs;
  request->bufs = size <= sizeof request->bufsml ? request->bufsml : host_malloc(size);
  if (!request->bufs) return UV_ENOMEM;
  memcpy(request->bufs, bufs, size);
  request->type = UV_WRITE;
  request->cb = callback;
  request->handle = stream;
  request->send_handle = sent;
  request->nbufs = count;
  error = rondo_write_start(inner(stream), (rondo_write_op *)request->reserved,
                            (struct iovec *)request->bufs, count, fd, on_written);
  if (error) release_buffers(request);
  return error;
}

int uv_write(uv_write_t *request, uv_stream_t *stream, const uv_buf_t bufs[], unsigned count,
             uv_write_cb callback) {
  return uv_write2(request, stream, bufs, count, NULL, callback);
}

size_t uv_write_nwritten(const uv_write_t *request) { return (size_t)request->reserved[NWRITTEN]; }

/* Before 1.53 the write goes on, and a program that cancels all its requests leans on that. */
int layer_write_cancel(uv_write_t *request) {
  if (host_version() < 0x013500) return UV_EINVAL;
  if (uv_is_closing((uv_handle_t *)request->handle)) return UV_EBUSY;
  return rondo_write_cancel(inner(request->handle), (rondo_write_op *)request->reserved);
}

int uv_try_write2(uv_stream_t *stream, const uv_buf_t bufs[], unsigned count, uv_stream_t *sent) {
  if (stream->connect_req || stream->write_queue_size) return UV_EAGAIN;
  int fd, error = check_write(stream, count, sent, &fd);
  return error ? error : (int)rondo_try_write(inner(stream), (const struct iovec *)bufs, count, fd);
}

int uv_try_write(uv_stream_t *stream, const uv_buf_t bufs[], unsigned count) {
  return uv_try_write2(stream, bufs, count, NULL);
}

static void on_shutdown(void *context, int status) {
  uv_shutdown_t *request = context;
  request->handle->shutdown_req = NULL;
  NAME_CALLBACK(request->handle, request->cb);
  if (request->cb) request->cb(request, status);
}

int uv_shutdown(uv_shutdown_t *request, uv_stream_t *stream, uv_shutdown_cb callback) {
  int error =
      uv_is_writable(stream) ? rondo_shutdown(inner(stream), on_shutdown, request) : UV_ENOTCONN;
  if (error) return error;
  request->type = UV_SHUTDOWN;
  request->handle = stream;
  request->cb = callback;
  stream->shutdown_req = request;
  return 0;
}
