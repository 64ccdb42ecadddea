#include "connection.h"

#include <netinet/tcp.h>
#include <unistd.h>

#include "test.h"

rondo_address loopback(int port) {
  rondo_address address;
  assert_ok(rondo_address_parse(&address, "127.0.0.1", port));
  return address;
}

int connect_to(const rondo_handle *listener) {
  rondo_address address;
  assert_ok(rondo_local_address(listener, &address));
  int fd = socket(address.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  assert_ok(setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)));
  assert_ok(connect(fd, &address.any, rondo_address_length(&address)));
  return fd;
}

static void keep(void *context, rondo_handle *stream, int status) {
  assert_ok(status);
  *(rondo_handle **)context = stream;
}

connection connection_open(rondo_loop *loop) {
  connection made = {0};
  rondo_handle *listener;
  rondo_address address = loopback(0);
  assert_ok(rondo_tcp_listen(loop, &listener, &address, RONDO_TCP_NO_DELAY, keep, &made.stream));
  made.peer = connect_to(listener);
  while (!made.stream) rondo_run_turn(loop, true);
  assert_ok(rondo_close(listener, NULL, NULL));
  rondo_run_turn(loop, false);
  return made;
}

static void note(void *got, rondo_handle *stream, const char *data, ssize_t size) {
  (void)stream, (void)data;
  *(int *)got = (int)size;
}

void connection_make_busy(connection *connection) {
  static int got;
  assert_ok(rondo_read_start(connection->stream, note, &got));
  for (int i = 0; i < 20; i++) {
    got = 0;
    assert_int_equal(write(connection->peer, "x", 1), 1);
    run_until(rondo_handle_loop(connection->stream), &got);
  }
}

void run_until(rondo_loop *loop, const int *flag) {
  while (!*flag) assert_true(rondo_run_turn(loop, true) == 1 || *flag);
}
