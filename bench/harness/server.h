/* What the contenders' servers share. bench-load starts a server, measures it and ends it. */
#ifndef BENCH_SERVER_H
#define BENCH_SERVER_H

#include <netinet/in.h>

#include "workload.h"

#define HOST "127.0.0.1"
#define BACKLOG 4096

struct sockaddr_in loopback_address(int port);

/* Tells bench-load where the listener is. */
void server_announce(int listener);

/* The rest is for libraries that only report readiness. All sockets are non-blocking. */
int socket_listen(void);

/* The next waiting connection, or -1. */
int socket_accept(int listener);

/* Sends back what has arrived. Gives false when the peer has gone. */
bool socket_echo(int fd);

/* Writes blocks until the socket is full. Gives false when all are written. */
bool socket_pour(int fd);

#endif
