#include "server.h"

#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>

struct sockaddr_in loopback_address(int port) {
  return (struct sockaddr_in){
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

void server_announce(int listener) {
  struct sockaddr_in address = {0};
  socklen_t length = sizeof address;
  CHECK(getsockname(listener, (struct sockaddr *)&address, &length) == 0);
  printf("http://" HOST ":%d/\n", ntohs(address.sin_port));
  fflush(stdout);
}

int socket_listen(void) {
  struct sockaddr_in address = loopback_address(0);
  int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  CHECK(fd >= 0);
  CHECK(bind(fd, (struct sockaddr *)&address, sizeof address) == 0);
  CHECK(listen(fd, BACKLOG) == 0);
  return fd;
}

int socket_accept(int listener) {
  int fd = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
  CHECK(fd >= 0 || errno == EAGAIN);
  return fd;
}

bool socket_echo(int fd) {
  static char buffer[BLOCK_SIZE];
  ssize_t size = recv(fd, buffer, sizeof buffer, 0);
  if (size <= 0) return size < 0 && errno == EAGAIN;
  /* A client has one small message under way, so it always fits. */
  CHECK(send(fd, buffer, size, MSG_NOSIGNAL) == size);
  return true;
}

bool socket_pour(int fd) {
  static size_t offset;
  do {
    ssize_t size = send(fd, block + offset, BLOCK_SIZE - offset, MSG_NOSIGNAL);
    CHECK(size > 0 || errno == EAGAIN);
    if (size < 0) return true;
    offset = (offset + size) % BLOCK_SIZE;
    if (offset) return true;
  } while (!operation_finish());
  return false;
}
