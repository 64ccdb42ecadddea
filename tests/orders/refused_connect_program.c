#include <string.h>

#include "twin.h"

static rondo_handle *client;
static rondo_address address;

static void on_connection(void *context, rondo_handle *connection, int status) {
  (void)context, (void)connection, (void)status;
  say("connection");
}

static void on_connected(void *context, int status) {
  (void)context;
  puts(strerrorname_np(-status));
  rondo_close(client, say, "close");
}

static void on_server_closed(void *context) {
  rondo_tcp_connect(loop, &client, &address, on_connected, context);
  say("connect-returned");
}

void script(void) {
  rondo_handle *server;
  address = listen_on_loopback(&server, on_connection);
  rondo_close(server, on_server_closed, NULL);
}
