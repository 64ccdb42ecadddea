/* phases.js in C: the same callbacks in the same phases, and the same output. Where that program
 * has to know which phase it is in, this one asks the loop. */
#include <rondo.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char request[] = "GET / HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n\r\n";
static const char response[] = "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhello";

static rondo_loop *loop;
static rondo_handle *server;

static void check(int64_t result) {
  if (result >= 0) return;
  (void)fprintf(stderr, "phases: %s\n", strerror((int)-result));
  exit(1);
}

#define SAY(label, ...) (printf("%-11s", label), printf(__VA_ARGS__), putchar('\n'))

static const char *phase(void) { return rondo_phase_name(rondo_loop_phase(loop)); }

static void say_in_phase(void *text) { SAY(phase(), "%s", (char *)text); }
static void say_in_tick(void *text) { SAY("tick", "%s", (char *)text); }
static void say_at_exit(void *text) { SAY("exit", "%s", (char *)text); }

static void say_in_reaction(void *text, void *value, rondo_promise *result) {
  (void)value, (void)result;
  SAY("microtask", "%s", (char *)text);
}

/* A message may arrive in pieces. */
typedef struct message {
  size_t size;
  char text[128];
} message;

/* Gives the message's body once its head and `body_size` more bytes have come, else NULL. */
static const char *gather(message *message, const char *data, ssize_t size, size_t body_size) {
  check(size == 0 ? -ECONNRESET : size);
  if ((size_t)size >= sizeof message->text - message->size) check(-EMSGSIZE);
  memcpy(message->text + message->size, data, (size_t)size);
  message->size += (size_t)size;
  const char *gap = strstr(message->text, "\r\n\r\n");
  return gap && strlen(gap + 4) >= body_size ? gap + 4 : NULL;
}

static void close_server(void *text) {
  say_in_phase(text);
  check(rondo_close(server, NULL, NULL));
}

/* They run in the opposite order. */
static void start_four_things(rondo_handle *socket) {
  check(rondo_set_timeout(loop, 0, close_server, "1. a timer, which closes the server"));
  check(rondo_close(socket, say_in_phase, "2. closing its socket"));
  check(rondo_set_immediate(loop, say_in_phase, "3. an immediate"));
  check(rondo_next_tick(loop, say_in_tick, "4. a tick"));
}

static void on_response(void *context, rondo_handle *socket, const char *data, ssize_t size) {
  message *got = context;
  const char *body = gather(got, data, size, strlen("hello"));
  if (!body) return;
  const char *status = got->text + strlen("HTTP/1.1 ");
  SAY(phase(), "the client gets %.3s \"%s\", and starts four things:", status, body);
  start_four_things(socket);
}

static void close_when_written(void *connection, int status, size_t written) {
  (void)written;
  check(status);
  check(rondo_close(connection, NULL, NULL));
}

static void on_request(void *context, rondo_handle *connection, const char *data, ssize_t size) {
  message *got = context;
  if (!gather(got, data, size, 0)) return;
  SAY(phase(), "the server gets %.*s", (int)strlen("GET /"), got->text);
  check(rondo_read_stop(connection));
  check(rondo_write(connection, response, strlen(response), close_when_written, connection));
}

static void on_connection(void *context, rondo_handle *connection, int status) {
  check(status);
  check(rondo_read_start(connection, on_request, context));
}

static void on_connected(void *context, int status) {
  (void)context;
  check(status);
}

static void listen_and_send_request(void) {
  static message at_server, at_client;
  rondo_address address;
  check(rondo_address_parse(&address, "127.0.0.1", 0));
  check(rondo_tcp_listen(loop, &server, &address, 0, on_connection, &at_server));
  check(rondo_local_address(server, &address));

  rondo_handle *socket;
  check(rondo_tcp_connect(loop, &socket, &address, on_connected, NULL));
  check(rondo_write(socket, request, strlen(request), NULL, NULL));
  check(rondo_read_start(socket, on_response, &at_client));
}

static void on_refused(void *stream, int status) {
  SAY(phase(), "the kernel said %s at once; the callback waited until now",
      strerrorname_np(-status));
  check(rondo_close(*(rondo_handle **)stream, NULL, NULL));
  listen_and_send_request();
}

static void connect_to_nothing(void *text) {
  say_in_phase(text);
  static rondo_handle *stream;
  check(rondo_unix_connect(loop, &stream, "/dev/null/no-socket", 0, on_refused, &stream));
}

int main(void) {
  check(rondo_loop_create(&loop, NULL));
  check(rondo_on_exit(loop, say_at_exit, "nothing keeps the loop alive"));
  check(rondo_set_timeout(loop, 0, connect_to_nothing,
                          "a timer connects to a Unix socket that does not exist"));

  rondo_promise *promise;
  check(rondo_promise_create(loop, &promise));
  check(rondo_promise_resolve(promise, NULL, NULL));
  check(rondo_promise_then(promise, NULL, say_in_reaction, NULL,
                           "a promise's reaction runs after the ticks", NULL));
  check(rondo_promise_release(promise));

  check(rondo_next_tick(loop, say_in_tick, "a tick runs before the loop goes on"));
  SAY("main", "the main code runs to its end");

  check(rondo_run(loop));
  check(rondo_loop_destroy(loop));
  return 0;
}
