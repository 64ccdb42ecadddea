#include "twin.h"

static rondo_handle *server, *client;

static void on_timer(void *text) {
  say(text);
  rondo_close(server, NULL, NULL);
}

static void on_connection(void *context, rondo_handle *connection, int status) {
  (void)context;
  assert_ok(status);
  rondo_set_timeout(loop, 0, on_timer, "timer");
  rondo_close(connection, say, "close");
  rondo_set_immediate(loop, say, "immediate");
}

static void on_connected(void *context, int status) {
  (void)context, (void)status;
  rondo_close(client, NULL, NULL);
}

void script(void) {
  rondo_address address = listen_on_loopback(&server, on_connection);
  rondo_tcp_connect(loop, &client, &address, on_connected, NULL);
}
