#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "library_scenarios.h"
#include "support/connection.h"

enum { MAX_CLIENTS = 5, PING = 100, PINGS = 12 };

/* Sends pings one by one, and then the rest of the payload at once. */
typedef struct client {
  rondo_handle *stream;
  size_t sent, echoed;
} client;

static struct {
  rondo_handle *listener;
  client clients[MAX_CLIENTS];
  int unfinished;
  size_t total;
} echo;

/* So that a large write has to wait. */
static void shrink_buffer(rondo_handle *stream) {
  setsockopt(rondo_handle_fd(stream), SOL_SOCKET, SO_SNDBUF, &(int){4096}, sizeof(int));
}

static void close_when_shut(void *stream, int status) {
  if (ok(status)) rondo_close(stream, NULL, NULL);
}

static void echo_back(void *unused, rondo_handle *stream, const char *data, ssize_t size) {
  (void)unused;
  if (!ok(size)) return;
  if (size)
    OWED(rondo_write(stream, data, (size_t)size, on_written, debt));
  else
    ok(rondo_shutdown(stream, close_when_shut, stream));
}

static void on_connection(void *unused, rondo_handle *stream, int status) {
  (void)unused;
  if (ok(status)) ok(rondo_read_start(stream, echo_back, NULL));
}

static void send_more(client *self) {
  size_t size = self->sent < PING * PINGS ? PING : echo.total - self->sent;
  const char *data = payload() + self->sent;
  self->sent += size;
  if (OWED(rondo_write(self->stream, data, size, on_written, debt)) && self->sent == echo.total)
    OWED(rondo_shutdown(self->stream, on_done, debt));
}

static void on_echo(void *context, rondo_handle *stream, const char *data, ssize_t size) {
  client *self = context;
  if (!ok(size)) return;
  if (size) {
    check_payload(&self->echoed, data, (size_t)size);
    if (self->echoed == self->sent && self->sent < echo.total) send_more(self);
  } else if (ok(self->echoed == echo.total ? 0 : -ECONNRESET)) {
    rondo_close(stream, NULL, NULL);
    if (--echo.unfinished) return;
    rondo_close(echo.listener, NULL, NULL);
    reach_goal();
  }
}

static bool start_client(client *self, const rondo_address *address) {
  if (!OWED(rondo_tcp_connect(loop, &self->stream, address, on_done, debt)) ||
      !ok(rondo_tcp_set_no_delay(self->stream, true)) ||
      !ok(rondo_tcp_set_keep_alive(self->stream, 60, 1, 10)) ||
      !ok(rondo_read_start(self->stream, on_echo, self)))
    return false;
  send_more(self);
  return ok(0);
}

static void start_echo(int clients, size_t total) {
  memset(&echo, 0, sizeof echo);
  echo.unfinished = clients;
  echo.total = total;
  rondo_address address = loopback(0);
  if (!ok(rondo_tcp_listen(loop, &echo.listener, &address, RONDO_TCP_NO_DELAY, on_connection,
                           NULL)) ||
      !ok(rondo_local_address(echo.listener, &address)))
    return;
  for (int i = 0; i < clients && start_client(&echo.clients[i], &address); i++) continue;
}

void start_tcp(void) { start_echo(1, PAYLOAD_SIZE); }

void start_busy_tcp(void) { start_echo(MAX_CLIENTS, PING * (PINGS + 1)); }

void start_embedded_tcp(void) {
  start_echo(1, PING * (PINGS + 1));
  while (ok(0) && rondo_loop_alive(loop)) {
    if (echo.clients[0].sent >= PING * (PINGS - 1)) {
      struct pollfd ready = {rondo_loop_fd(loop), POLLIN, 0};
      rondo_time timeout = rondo_loop_timeout(loop);
      poll(&ready, 1, timeout == RONDO_NEVER ? -1 : (int)(timeout / RONDO_MILLISECOND));
    }
    CHECK(rondo_run_turn(loop, false) >= 0);
  }
}

static void on_refused(void *debt, int status) {
  pay(debt);
  CHECK(status < 0);
  if (status == -ECONNREFUSED || ok(status)) reach_goal();
}

static void on_write_cancelled(void *debt, int status, size_t written) {
  pay(debt);
  CHECK(status == -ECANCELED && !written);
}

/* The port is bound, so that it is nobody else's, but nothing listens on it. */
void start_refused_tcp(void) {
  rondo_address address = loopback(0);
  socklen_t length = sizeof address.v4;
  int fd = own_fd(socket(AF_INET, SOCK_STREAM, 0));
  CHECK(!bind(fd, &address.any, length) && !getsockname(fd, &address.any, &length));
  rondo_handle *stream;
  if (OWED(rondo_tcp_connect(loop, &stream, &address, on_refused, debt)))
    OWED(rondo_write(stream, "x", 1, on_write_cancelled, debt));
}

static struct {
  rondo_handle *listener;
  size_t received;
  int fds;
} local;

static void take_fds(void *unused, rondo_handle *stream, const char *data, ssize_t size) {
  (void)unused;
  if (!ok(size)) return;
  check_payload(&local.received, data, (size_t)size);
  for (int fd; (fd = rondo_received_fd_take(stream)) >= 0; local.fds++) CHECK(close(fd) == 0);
  if (size) return;
  CHECK(local.received == PAYLOAD_SIZE && local.fds == 2);
  rondo_close(local.listener, NULL, NULL);
  reach_goal();
}

static void on_local_connection(void *unused, rondo_handle *stream, int status) {
  (void)unused;
  if (ok(status)) ok(rondo_read_start(stream, take_fds, NULL));
}

void start_unix(void) {
  enum { HALF = PAYLOAD_SIZE / 2 };
  memset(&local, 0, sizeof local);
  const unsigned flags = RONDO_STREAM_PASS_FDS;
  rondo_handle *stream, *pair[2];
  if (!ok(rondo_unix_listen(loop, &local.listener, "socket", flags, on_local_connection, NULL))) {
    CHECK(access("socket", F_OK) < 0);
    return;
  }
  if (!ok(rondo_unix_pair(loop, pair, 0)) ||
      !OWED(rondo_unix_connect(loop, &stream, "socket", flags, on_done, debt)))
    return;
  shrink_buffer(stream);
  for (int i = 0; i < 2; i++)
    if (!OWED(rondo_write_with_fd(stream, payload() + i * HALF, HALF, rondo_handle_fd(pair[i]),
                                  on_written, debt)))
      return;
  OWED(rondo_shutdown(stream, on_done, debt));
}

enum { DATAGRAMS = 4 };

static struct {
  rondo_handle *receiver, *sender;
  size_t next; /* each datagram is as long as its number */
} datagrams;

static void on_datagram(void *unused, rondo_handle *socket, const rondo_datagram *datagram);

/* The last datagram comes after the pause, so it arrives even if those that were kept are lost. */
static void resume(void *debt) {
  pay(debt);
  if (ok(0) && ok(rondo_udp_receive_start(datagrams.receiver, on_datagram, NULL)))
    OWED(rondo_udp_send(datagrams.sender, payload(), DATAGRAMS, NULL, on_done, debt));
}

static void on_datagram(void *unused, rondo_handle *socket, const rondo_datagram *datagram) {
  (void)unused;
  if (!ok(datagram->status) || !ok(datagram->size == datagrams.next++ ? 0 : -ENOMEM)) return;
  check_payload(&(size_t){0}, datagram->data, datagram->size);
  if (datagram->size == 0 && ok(rondo_udp_receive_stop(socket)))
    OWED(rondo_set_immediate(loop, resume, debt));
  if (datagram->size < DATAGRAMS) return;
  rondo_close(socket, NULL, NULL);
  reach_goal();
}

static bool set_udp_options(rondo_handle *socket) {
  rondo_address group, interface = loopback(0);
  CHECK(rondo_address_parse(&group, "239.255.0.1", 0) == 0);
  return ok(rondo_udp_set(socket, RONDO_UDP_TTL, 1)) &&
#ifndef RONDO_EMULATED /* qemu has no IP_MULTICAST_IF. */
         ok(rondo_udp_set_multicast_interface(socket, &interface)) &&
#endif
         ok(rondo_udp_join(socket, &group, &interface, NULL)) &&
         ok(rondo_udp_leave(socket, &group, &interface, NULL));
}

void start_udp(void) {
  datagrams.next = 0;
  rondo_address address = loopback(0);
  if (!ok(rondo_udp_open(loop, &datagrams.receiver, &address, RONDO_UDP_REPORT_ERRORS)) ||
      !ok(rondo_udp_open(loop, &datagrams.sender, &address, 0)) ||
      !set_udp_options(datagrams.sender) ||
      !ok(rondo_local_address(datagrams.receiver, &address)) ||
      !ok(rondo_udp_connect(datagrams.sender, &address)) ||
      !ok(rondo_peer_address(datagrams.sender, &address)) ||
      !ok(rondo_udp_receive_start(datagrams.receiver, on_datagram, NULL)))
    return;
  for (size_t size = 0; size < DATAGRAMS; size++)
    if (!OWED(rondo_udp_send(datagrams.sender, payload(), size, NULL, on_done, debt))) return;
}
