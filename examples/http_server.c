/* A small HTTP/1.1 server on 127.0.0.1 that answers every request with "Hello, World!". It keeps
 * connections alive, takes pipelined requests, and stops reading from a client that does not read.
 *
 *   http_server PORT [LOOPS]
 *
 * Port 0 picks a free one. Each loop has a thread and a listener of its own, and the kernel shares
 * the clients out among them. 0 loops means one for each core. */
#include <errno.h>
#include <pthread.h>
#include <rondo.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "http_request.h"

enum {
  HIGH_WATER = 64 * 1024, /* reading pauses while more than this waits to be written */
  IDLE_MILLISECONDS = 60 * 1000,
  MAX_LOOPS = 1024,
};

typedef struct connection {
  rondo_handle *stream;
  rondo_id idle_timer;
  http_parser parser;
  bool paused;
  bool ending;     /* the last response is written, and what still arrives is dropped */
  int open_halves; /* it is closed once both directions have ended */
} connection;

/* The responses to the requests of one read, which go out in one write. */
typedef struct batch {
  size_t size;
  char bytes[16 * 1024];
} batch;

static void on_read(void *context, rondo_handle *stream, const char *data, ssize_t size);

static void on_closed(void *context) {
  connection *client = context;
  http_parser_free(&client->parser);
  free(client);
}

/* Harmless if the connection is closed already. */
static void drop(void *context) {
  connection *client = context;
  rondo_cancel(rondo_handle_loop(client->stream), client->idle_timer);
  rondo_close(client->stream, on_closed, client);
}

static void on_half_ended(void *context, int status) {
  connection *client = context;
  if (status < 0 || --client->open_halves == 0) drop(client);
}

/* Closing with unread bytes would reset the connection, and the client might lose the response. */
static void end(connection *client) {
  if (client->ending) return;
  client->ending = true;
  if (rondo_shutdown(client->stream, on_half_ended, client) < 0) drop(client);
}

static void on_written(void *context, int status, size_t written) {
  (void)written;
  connection *client = context;
  if (status == 0 && client->paused && rondo_write_queued(client->stream) == 0) {
    client->paused = false;
    status = rondo_read_start(client->stream, on_read, client);
  }
  if (status < 0) drop(client);
}

static void flush(connection *client, batch *out) {
  if (out->size && rondo_write(client->stream, out->bytes, out->size, on_written, client) < 0)
    drop(client);
  out->size = 0;
}

static void put(connection *client, batch *out, const char *text) {
  size_t size = strlen(text);
  if (size > sizeof out->bytes - out->size) flush(client, out);
  memcpy(out->bytes + out->size, text, size);
  out->size += size;
}

/* Formatted once a second. */
static const char *date_header(void) {
  static _Thread_local char header[64];
  static _Thread_local time_t formatted;
  time_t now = time(NULL);
  struct tm fields;
  if (now != formatted && gmtime_r(&now, &fields))
    (void)strftime(header, sizeof header, "Date: %a, %d %b %Y %T GMT\r\n", &fields);
  formatted = now;
  return header;
}

static void put_status(connection *client, batch *out, const char *status) {
  put(client, out, "HTTP/1.1 ");
  put(client, out, status);
  put(client, out, "\r\n");
  put(client, out, date_header());
}

/* Gives whether the connection may carry another request. */
static bool respond(connection *client, batch *out, http_event event) {
  const http_request *request = &client->parser.request;
  switch (event) {
    case HTTP_NEEDS_MORE:
      return true;
    case HTTP_EXPECTS_CONTINUE:
      put(client, out, "HTTP/1.1 100 Continue\r\n\r\n");
      return true;
    case HTTP_REQUEST:
      put_status(client, out, "200 OK");
      put(client, out, "Content-Type: text/plain\r\nContent-Length: 13\r\n");
      if (!request->keep_alive) put(client, out, "Connection: close\r\n");
      if (request->keep_alive && request->is_1_0) put(client, out, "Connection: keep-alive\r\n");
      put(client, out, request->is_head ? "\r\n" : "\r\nHello, World!");
      return request->keep_alive;
    default:
      put_status(client, out, client->parser.refusal);
      put(client, out, "Content-Length: 0\r\nConnection: close\r\n\r\n");
      return false;
  }
}

static void serve(connection *client, const char *data, const char *data_end) {
  batch out;
  out.size = 0;
  bool go_on = true;
  while (go_on && data < data_end)
    go_on = respond(client, &out, http_parse(&client->parser, &data, data_end));
  flush(client, &out);
  if (!go_on) end(client);
}

static void on_read(void *context, rondo_handle *stream, const char *data, ssize_t size) {
  connection *client = context;
  if (size <= 0) {
    end(client);
    on_half_ended(client, (int)size);
  } else if (!client->ending) {
    rondo_restart(rondo_handle_loop(stream), client->idle_timer);
    serve(client, data, data + size);
    client->paused = rondo_write_queued(stream) > HIGH_WATER;
    if (client->paused) rondo_read_stop(stream);
  }
}

static void on_connection(void *loop, rondo_handle *stream, int status) {
  connection *client = stream ? malloc(sizeof *client) : NULL;
  if (!client) {
    (void)fprintf(stderr, "http_server: turned a client away: %s\n",
                  strerror(stream ? ENOMEM : -status));
    if (stream) rondo_close(stream, NULL, NULL);
    return;
  }
  *client = (connection){.stream = stream, .open_halves = 2};
  client->idle_timer = rondo_set_timeout(loop, IDLE_MILLISECONDS, drop, client);
  if (client->idle_timer < 0 || rondo_read_start(stream, on_read, client) < 0) drop(client);
}

static void check(int result, const char *action) {
  if (result >= 0) return;
  (void)fprintf(stderr, "http_server: cannot %s: %s\n", action, strerror(-result));
  exit(1);
}

/* Sets the address's port, if that was 0. */
static rondo_loop *listening_loop(rondo_address *address, unsigned flags) {
  rondo_loop *loop;
  rondo_handle *listener;
  check(rondo_loop_create(&loop, NULL), "make a loop");
  check(rondo_tcp_listen(loop, &listener, address, flags, on_connection, loop), "listen");
  check(rondo_local_address(listener, address), "find the port");
  return loop;
}

static void *run(void *loop) {
  check(rondo_run(loop), "run the loop");
  return NULL;
}

/* -1 unless the text is a number from 0 to `max`. */
static int number(const char *text, int max) {
  char *rest;
  long value = strtol(text, &rest, 10);
  return rest == text || *rest || value < 0 || value > max ? -1 : (int)value;
}

static int core_count(void) {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

int main(int argc, char **argv) {
  int port = argc == 2 || argc == 3 ? number(argv[1], UINT16_MAX) : -1;
  int loops = argc == 3 ? number(argv[2], MAX_LOOPS) : 1;
  if (port < 0 || loops < 0) {
    (void)fprintf(stderr,
                  "usage: http_server PORT [LOOPS]\n"
                  "  PORT   up to 65535; 0 picks a free one\n"
                  "  LOOPS  up to %d; 0 is one for each core, and the default is 1\n",
                  MAX_LOOPS);
    return 2;
  }
  if (loops == 0) loops = core_count();

  rondo_address address;
  check(rondo_address_parse(&address, "127.0.0.1", port), "use that port");
  unsigned flags = RONDO_TCP_NO_DELAY | (loops > 1 ? RONDO_TCP_REUSE_PORT : 0);
  rondo_loop *first = listening_loop(&address, flags);
  for (int started = 1; started < loops; started++) {
    pthread_t thread;
    check(-pthread_create(&thread, NULL, run, listening_loop(&address, flags)), "start a thread");
  }
  printf("listening on http://127.0.0.1:%d/\n", rondo_address_port(&address));
  (void)fflush(stdout);
  run(first);
}
