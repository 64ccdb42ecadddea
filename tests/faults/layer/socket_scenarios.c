/* In each of these, a message goes from `sender` to `receiver`. */
#include <pty.h>
#include <string.h>
#include <unistd.h>

#include "layer_scenarios.h"

/* More pieces than a request has room for. */
enum { PIECES = 6, PIECE = 200, MESSAGE = PIECES * PIECE };

static union uv_any_handle listener, sender, receiver, passed;
static size_t received;
static uv_connect_t connecting;

static const uv_buf_t *message(void) {
  static uv_buf_t pieces[PIECES];
  for (size_t i = 0; i < PIECES; i++) pieces[i] = uv_buf_init((char *)payload() + i * PIECE, PIECE);
  received = 0;
  return pieces;
}

static void allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  (void)handle, (void)suggested;
  static char room[MESSAGE * 2];
  *buffer = uv_buf_init(room, sizeof room);
}

static void close_both(void) {
  uv_close(&receiver.handle, NULL);
  if (listener.handle.loop) uv_close(&listener.handle, NULL);
  reach_goal();
}

/* libuv tells of no failure to accept, so the client is the one to notice. */
static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  if (size == UV_EOF && stream == &sender.stream && received == MESSAGE) return;
  if (!ok(size)) return;
  check_payload(&received, buffer->base, (size_t)size);
  if (stream->type == UV_NAMED_PIPE && uv_pipe_pending_count((uv_pipe_t *)stream)) {
    static uv_tcp_t taken;
    if (!ok(uv_tcp_init(&loop, &taken)) || !ok(uv_accept(stream, (uv_stream_t *)&taken))) return;
  }
  if (received == MESSAGE) close_both();
}

static void on_write(uv_write_t *request, int status) { on_done(request->data, status); }
static void on_shutdown(uv_shutdown_t *request, int status) { on_done(request->data, status); }

static void send_message(uv_stream_t *handle) {
  static uv_write_t writing;
  static uv_shutdown_t ending;
  if (REQUEST(&writing, uv_write2(&writing, &sender.stream, message(), PIECES, handle, on_write)) &&
      sender.handle.type != UV_TTY)
    REQUEST(&ending, uv_shutdown(&ending, &sender.stream, on_shutdown));
}

static void on_connect(uv_connect_t *request, int status) {
  on_done(request->data, status);
  if (ok(0) && ok(uv_read_start(&sender.stream, allocate, on_read)))
    send_message(sender.handle.type == UV_TCP ? NULL : &passed.stream);
}

static void on_connection(uv_stream_t *server, int status) {
  if (ok(status) &&
      ok(server->type == UV_TCP ? uv_tcp_init(&loop, &receiver.tcp)
                                : uv_pipe_init(&loop, &receiver.pipe, 1)) &&
      ok(uv_accept(server, &receiver.stream)))
    ok(uv_read_start(&receiver.stream, allocate, on_read));
}

void start_tcp(void) {
  struct sockaddr_in address;
  struct sockaddr *any = (struct sockaddr *)&address;
  uv_ip4_addr("127.0.0.1", 0, &address);
  if (ok(uv_tcp_init(&loop, &listener.tcp)) && ok(uv_tcp_bind(&listener.tcp, any, 0)) &&
      ok(uv_listen(&listener.stream, 8, on_connection)) &&
      ok(uv_tcp_getsockname(&listener.tcp, any, &(int){sizeof address})) &&
      ok(uv_tcp_init(&loop, &sender.tcp)) && ok(uv_tcp_nodelay(&sender.tcp, 1)) &&
      ok(uv_tcp_keepalive(&sender.tcp, 1, 60)))
    REQUEST(&connecting, uv_tcp_connect(&connecting, &sender.tcp, any, on_connect));
}

void start_unix(void) {
  if (ok(uv_pipe_init(&loop, &listener.pipe, 0)) && ok(uv_pipe_bind(&listener.pipe, "socket")) &&
      ok(uv_pipe_chmod(&listener.pipe, UV_READABLE | UV_WRITABLE)) &&
      ok(uv_listen(&listener.stream, 8, on_connection)) &&
      ok(uv_tcp_init_ex(&loop, &passed.tcp, AF_INET)) && ok(uv_pipe_init(&loop, &sender.pipe, 1)))
    REQUEST(&connecting, (uv_pipe_connect(&connecting, &sender.pipe, "socket", on_connect), 0));
}

static void on_datagram(uv_udp_t *socket, ssize_t size, const uv_buf_t *buffer,
                        const struct sockaddr *from, unsigned flags) {
  (void)from, (void)flags;
  on_read((uv_stream_t *)socket, size, buffer);
}

static void on_send(uv_udp_send_t *request, int status) { on_done(request->data, status); }

void start_udp(void) {
  static uv_udp_send_t sending;
  struct sockaddr_in address;
  struct sockaddr *any = (struct sockaddr *)&address;
  uv_ip4_addr("127.0.0.1", 0, &address);
  if (ok(uv_udp_init(&loop, &receiver.udp)) && ok(uv_udp_bind(&receiver.udp, any, 0)) &&
      ok(uv_udp_getsockname(&receiver.udp, any, &(int){sizeof address})) &&
      ok(uv_udp_recv_start(&receiver.udp, allocate, on_datagram)) &&
      ok(uv_udp_init_ex(&loop, &sender.udp, AF_INET)) && ok(uv_udp_connect(&sender.udp, any)))
    REQUEST(&sending, uv_udp_send(&sending, &sender.udp, message(), PIECES, NULL, on_send));
}

static void on_child_closed(uv_handle_t *child) { pay(child->data); }

/* As Node does: the handle holds anything before the spawn, and is closed whatever the result. */
void start_child(void) {
  static uv_process_t child;
  if (!ok(uv_pipe_init(&loop, &sender.pipe, 0)) || !ok(uv_pipe_init(&loop, &receiver.pipe, 0)))
    return;
  uv_stdio_container_t stdio[] = {
      {UV_CREATE_PIPE | UV_READABLE_PIPE, {.stream = &sender.stream}},
      {UV_CREATE_PIPE | UV_WRITABLE_PIPE, {.stream = &receiver.stream}}};
  uv_process_options_t options = {.file = "cat",
                                  .args = (char *[]){"cat", NULL},
                                  .env = (char *[]){NULL},
                                  .stdio = stdio,
                                  .stdio_count = 2};
  memset(&child, 0xa5, sizeof child);
  if (!ok(uv_spawn(&loop, &child, &options)))
    REQUEST(&child, (uv_close((uv_handle_t *)&child, on_child_closed), 0));
  else if (ok(uv_read_start(&receiver.stream, allocate, on_read)))
    send_message(NULL);
}

void start_terminal(void) {
  int master, slave;
  CHECK(openpty(&master, &slave, NULL, NULL, NULL) == 0);
  own_fd(master);
  own_fd(slave);
  if (!ok(uv_tty_init(&loop, &sender.tty, slave, 0))) return;
  /* A handle that could not open the terminal again has taken the descriptor. */
  if (sender.tty.io_watcher.fd == slave) disown_fd(slave);
  if (!ok(uv_tty_set_mode(&sender.tty, UV_TTY_MODE_IO)) ||
      !ok(uv_tty_get_winsize(&sender.tty, &(int){0}, &(int){0})) ||
      !ok(uv_pipe_init(&loop, &receiver.pipe, 0)) || !ok(uv_pipe_open(&receiver.pipe, master)))
    return;
  disown_fd(master);
  if (ok(uv_read_start(&receiver.stream, allocate, on_read))) send_message(NULL);
}
