/* How other threads reach a loop. They set a flag, and make a system call only if it sleeps.
 *
 * Every change of `bits` is a read-modify-write, so a post and a going to sleep see each other in
 * one order, and taking the news acquires what was written before the post. A peek orders nothing.
 * A visitor's leaving is a release, which keeps its last access before the loop is freed. */
#ifndef LOOP_INBOX_H
#define LOOP_INBOX_H

#include <rondo/types.h>
#include <stdalign.h>
#include <stdatomic.h>

#include "base/atomic_stack.h"

enum inbox_bits {
  INBOX_RESULTS = 1 << 0, /* `results` may hold something */
  INBOX_WAKEUPS = 1 << 1, /* a wake-up handle was sent */
  INBOX_ASLEEP = 1 << 2,  /* the loop will see news only through `fd` */
  INBOX_FIRST = 1 << 3,   /* no descriptor was ready when the first news came */
};

/* On a cache line of its own, since other threads write to it. */
typedef struct inbox {
  alignas(64) atomic_uint bits;
  int fd;               /* an eventfd that the back end watches */
  atomic_stack results; /* see loop/result.h */
  atomic_uint visitors; /* threads that are posting; the loop outlives them */
} inbox;

int inbox_open(inbox *inbox);
void inbox_close(inbox *inbox);

/* Sets `news`, and wakes the loop if it sleeps. Async-signal-safe. The loop must not be destroyed
 * during the call: raise `visitors` around it, before the step that could let the loop end. */
void inbox_post(inbox *inbox, unsigned news);

/* For the loop. Says that it is about to sleep; false if there is news, and it must not. */
bool inbox_sleep(inbox *inbox);

/* Says that it is awake. */
void inbox_wake(inbox *inbox);

/* Says that it is awake, and gives the news, which is then cleared. */
unsigned inbox_take(inbox *inbox);

static inline unsigned inbox_peek(const inbox *inbox) {
  return atomic_load_explicit(&inbox->bits, memory_order_relaxed);
}

/* Makes `fd` readable. */
void inbox_ring(inbox *inbox);

/* Takes that back. Look for news afterwards. */
void inbox_hush(inbox *inbox);

#endif
