/* Has the kernel keep a TCP socket's small writes together, and sees to it that they leave within a
 * millisecond, whatever the program does next. */
#ifndef IO_CORK_H
#define IO_CORK_H

#include <stdbool.h>
#include <stdint.h>

/* It is on one socket at a time, and for one thread at a time to use. */
typedef struct cork cork;

enum {
  /* While the cork is in use, its timer is set anew this often. */
  CORK_PERIOD_NS = 400000,
  /* An owner that applies the cork at least this often never makes the cork's thread wake up. */
  CORK_MARGIN_NS = 250000,
};

/* NULL if there can be none. It takes a thread and a descriptor. */
cork *cork_create(void);
void cork_destroy(cork *cork);

/* Corks the socket for the next write, unless that has become unsafe. It first sends what has been
 * held for long. The cork must not be on another socket. `now` is the monotonic time. */
void cork_apply(cork *cork, int fd, uint64_t now);

bool cork_is_on(const cork *cork);

/* Sends what was held. On return the socket is as it was, and may be closed or handed on. */
void cork_release(cork *cork);

/* Sends what was held, but leaves the cork to be released as usual. Async-signal-safe. */
void cork_lift(const cork *cork);

/* Releases the cork and stops its timer, which would wake an idle process. */
void cork_rest(cork *cork);

#endif
