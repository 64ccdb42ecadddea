/* What the program writes to a server outside the world, and the wait for the answer. */
#ifndef SCHEDULE_REQUESTS_H
#define SCHEDULE_REQUESTS_H

#include <sys/uio.h>

#include "schedule/scheduler.h"

typedef enum request_state {
  REQUEST_NONE,
  REQUEST_AWAITED, /* it was sent, and nothing else happens until the answer is there */
  REQUEST_OVERDUE, /* the answer comes when it will */
} request_state;

/* A connection to such a server, with its latest request. */
typedef struct server_link {
  held_event request; /* its `peers` is in the scheduler's `servers`, in the order of sending */
  held_event *connection;
  int fd;
  request_state state;
  char *held_bytes;
  size_t held_size;
  rondo_time grace; /* how much longer a timer that is due may wait for the answer */
} server_link;

static inline server_link *server_link_at(list *node) {
  return CONTAINER_OF(node, server_link, request.peers);
}

/* NULL without memory. */
server_link *server_link_create(scheduler *self, held_event *connection, int fd);
void server_link_destroy(scheduler *self, server_link *link);

/* Whether a write would begin a request, and not add to one. */
bool request_would_begin(const server_link *link);

/* Gives how many bytes it has taken, to send them later: all, or none for the caller to go on. */
size_t request_take(scheduler *self, server_link *link, const struct iovec *pieces, size_t count);

void request_release(scheduler *self, held_event *event);

/* Sends what is held without a choice, since the connection ends or the thread will block. */
void request_flush(scheduler *self, server_link *link);
void requests_flush(scheduler *self);

/* At the start of a poll, and before it waits. The second gives whether all answers have come or
 * are overdue now; a timer may be due first. */
void answers_before_poll(scheduler *self);
bool answers_await(scheduler *self);

/* The greatest priority of an answer that is awaited. */
priority answers_priority(const scheduler *self);

#endif
