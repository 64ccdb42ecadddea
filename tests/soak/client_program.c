/* client_program PORT CONNECTIONS: holds that many connections, and checks what they echo. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "soaker.h"

enum { PERIOD = 262139, BUSY_CONNECTIONS = 8, CONNECTS_PER_ROUND = 50 };

/* Each starts at its own place in the bytes, so that two cannot be mixed up unnoticed. */
typedef struct connection {
  rondo_handle *stream;
  size_t sent, echoed;
  bool ending;
} connection;

static char bytes[2 * PERIOD];
static connection *connections;
static size_t wanted, opened, ended, checked;
static rondo_address server;
static bool finishing;

static void on_status(void *unused, int status) {
  (void)unused;
  CHECK(status == 0);
}

static void open_connection(connection *one);

static void on_data(void *context, rondo_handle *stream, const char *data, ssize_t size) {
  connection *one = context;
  CHECK(size >= 0 && !memcmp(data, bytes + one->echoed % PERIOD, (size_t)size));
  one->echoed += (size_t)size;
  checked += (size_t)size;
  if (size) return;
  CHECK(one->ending && one->echoed == one->sent && rondo_close(stream, NULL, NULL) == 0);
  ended++;
  if (!finishing) open_connection(one);
}

static void open_connection(connection *one) {
  size_t start = below(PERIOD);
  *one = (connection){.sent = start, .echoed = start};
  CHECK(rondo_tcp_connect(loop, &one->stream, &server, on_status, NULL) == 0);
  CHECK(rondo_read_start(one->stream, on_data, one) == 0);
}

static void send_bytes(connection *one) {
  size_t size = 1 + below(below(500) ? 4096 : PERIOD);
  if (one->ending) return;
  CHECK(rondo_write(one->stream, bytes + one->sent % PERIOD, size, NULL, NULL) == 0);
  one->sent += size;
}

static void end_connection(connection *one) {
  if (!one->ending) CHECK(rondo_shutdown(one->stream, on_status, NULL) == 0);
  one->ending = true;
}

static void churn(void *unused) {
  (void)unused;
  for (int i = 0; i < CONNECTS_PER_ROUND && opened < wanted; i++)
    open_connection(&connections[opened++]);
  for (int i = 0; i < 10; i++) send_bytes(&connections[below(i < 2 ? BUSY_CONNECTIONS : opened)]);
  if (below(2)) end_connection(&connections[below(opened)]);
}

static void start(void *unused) {
  (void)unused;
  for (size_t i = 0; i < PERIOD; i++) bytes[i] = bytes[PERIOD + i] = (char)below(256);
}

static void report(void *unused) {
  (void)unused;
  printf("{\"opened\":%zu,\"ended\":%zu,\"checked\":%zu}\n", opened, ended, checked);
}

static void finish(void *unused) {
  (void)unused;
  finishing = true;
  for (size_t i = 0; i < opened; i++) end_connection(&connections[i]);
}

int main(int argc, char **argv) {
  CHECK(argc == 3 && !rondo_address_parse(&server, "127.0.0.1", (int)strtol(argv[1], NULL, 10)));
  wanted = strtoul(argv[2], NULL, 10);
  CHECK(wanted >= BUSY_CONNECTIONS);
  connections = calloc(wanted, sizeof *connections);
  soak(&(soaker){start, churn, report, finish});
  free(connections);
}
