#include "twin.h"

static const char request[] = "GET / HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n\r\n";
static const char response[] = "HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\nbody";

static rondo_handle *server;
static size_t request_left = sizeof request - 1, response_left = sizeof response - 1;

static void on_request(void *context, rondo_handle *connection, const char *data, ssize_t size) {
  (void)context, (void)data;
  if (size <= 0) {
    rondo_close(connection, NULL, NULL);
  } else if ((request_left -= (size_t)size) == 0) {
    say("request");
    rondo_write(connection, response, sizeof response - 1, NULL, NULL);
  }
}

static void on_connection(void *context, rondo_handle *connection, int status) {
  assert_ok(status);
  rondo_read_start(connection, on_request, context);
}

static void close_server(void *text) { rondo_close(server, say, text); }

static void on_response(void *context, rondo_handle *client, const char *data, ssize_t size) {
  (void)context, (void)data;
  assert_true(size > 0);
  if ((response_left -= (size_t)size) > 0) return;
  say("response");
  rondo_set_timeout(loop, 0, close_server, "server-closed");
  rondo_set_immediate(loop, say, "immediate");
  rondo_close(client, NULL, NULL);
}

static void on_connected(void *context, int status) {
  (void)context;
  assert_ok(status);
}

void script(void) {
  rondo_address address = listen_on_loopback(&server, on_connection);
  rondo_handle *client;
  assert_ok(rondo_tcp_connect(loop, &client, &address, on_connected, NULL));
  rondo_write(client, request, sizeof request - 1, NULL, NULL);
  rondo_read_start(client, on_response, NULL);
}
