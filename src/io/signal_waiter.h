/* A waiter hears of one signal on its loop's thread, at the end of poll. It does not keep the loop
 * alive. */
#ifndef IO_SIGNAL_WAITER_H
#define IO_SIGNAL_WAITER_H

#include <rondo/types.h>

#include "base/list.h"

/* Zeroed but for `caught` and `first`, a waiter is ready to start. */
typedef struct signal_waiter {
  list link;
  void (*caught)(rondo_loop *loop, struct signal_waiter *waiter);
  int signal;     /* 0 while it is stopped */
  unsigned heard; /* signal_count, as far as `caught` was called for it */
  bool once;      /* see RONDO_SIGNAL_ONCE; `caught` must stop the waiter */
  bool first;     /* hears its signal before the waiters that started earlier */
} signal_waiter;

/* As rondo_signal_start and rondo_signal_stop. */
int signal_waiter_start(rondo_loop *loop, signal_waiter *waiter, int signal, bool once);
void signal_waiter_stop(rondo_loop *loop, signal_waiter *waiter);

/* Whether a signal has come that the next poll will announce. */
bool signal_waiters_are_behind(rondo_loop *loop);

#endif
