/* Watching a descriptor that the caller reads, writes and owns. */
#ifndef RONDO_WATCH_H
#define RONDO_WATCH_H

#include <rondo/types.h>

/* The values are those of poll(2). */
enum rondo_events {
  RONDO_READABLE = 0x1,
  RONDO_PRIORITY = 0x2,
  RONDO_WRITABLE = 0x4,
  RONDO_ERROR = 0x8,    /* reported whether asked for or not */
  RONDO_HANG_UP = 0x10, /* likewise */
  RONDO_PEER_SHUT = 0x2000,
};

/* Runs in poll, in every turn in which the descriptor is ready. */
typedef void (*rondo_watch_fn)(void *context, unsigned events);

/* Makes a watch that waits for nothing yet. -EEXIST if the loop is already waiting on `fd`, -EPERM
 * for a regular file or a directory, which is always ready. */
RONDO_API int rondo_watch_create(rondo_loop *loop, rondo_handle **watch, int fd, rondo_watch_fn fn,
                                 void *context);

/* Sets the events to wait for. 0 stops the watch, after which the descriptor may be closed. -EEXIST
 * if another handle is waiting on the descriptor. */
RONDO_API int rondo_watch_set(rondo_handle *watch, unsigned events);

#endif
