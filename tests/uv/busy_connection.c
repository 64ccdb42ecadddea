#include "busy_connection.h"

#include <arpa/inet.h>
#include <unistd.h>

void (*on_busy_read)(uv_stream_t *stream, ssize_t size);

static void supply(uv_handle_t *handle, size_t size, uv_buf_t *buffer) {
  (void)handle, (void)size;
  static char bytes[BUSY_BUFFER_SIZE];
  *buffer = uv_buf_init(bytes, sizeof bytes);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  (void)buffer;
  if (size > 0 && on_busy_read) on_busy_read(stream, size);
}

void make_busy(uv_loop_t *loop, uv_tcp_t *stream, int fd, int peer) {
  on_busy_read = NULL;
  assert_ok(uv_tcp_init(loop, stream));
  assert_ok(uv_tcp_open(stream, fd));
  assert_ok(uv_read_start((uv_stream_t *)stream, supply, on_read));
  for (int i = 0; i < 32; i++) {
    assert_int_equal(write(peer, "x", 1), 1);
    uv_run(loop, UV_RUN_ONCE);
  }
}

int open_busy_connection(uv_loop_t *loop, uv_tcp_t *stream) {
  struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  socklen_t length = sizeof address;
  int listener = socket(AF_INET, SOCK_STREAM, 0), peer = socket(AF_INET, SOCK_STREAM, 0);
  assert_ok(setsockopt(peer, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)));
  assert_ok(bind(listener, (struct sockaddr *)&address, length));
  assert_ok(listen(listener, 1));
  assert_ok(getsockname(listener, (struct sockaddr *)&address, &length));
  assert_ok(connect(peer, (struct sockaddr *)&address, length));
  make_busy(loop, stream, accept(listener, NULL, NULL), peer);
  close(listener);
  return peer;
}
