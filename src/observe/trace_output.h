/* Gives what a thread writes to stdout and stderr to the recording of the loop that it last ran. It
 * works where `rondo trace` has preloaded the tap. */
#ifndef OBSERVE_TRACE_OUTPUT_H
#define OBSERVE_TRACE_OUTPUT_H

#include <stdatomic.h>
#include <stddef.h>

#include "base/list.h"

typedef struct output_listener {
  list link;
  /* These two only pick a listener, and guard no other memory. */
  _Atomic(void *) thread;
  _Atomic unsigned long claimed; /* the higher, the later */
  void (*wrote)(struct output_listener *self, int fd, const void *bytes, size_t size);
} output_listener;

/* Each of the first two makes it the listener of the calling thread. */
void output_listen(output_listener *listener);
void output_claim(output_listener *listener);
void output_unlisten(output_listener *listener);

#endif
