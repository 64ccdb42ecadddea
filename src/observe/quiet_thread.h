/* The guards' own threads. */
#ifndef OBSERVE_QUIET_THREAD_H
#define OBSERVE_QUIET_THREAD_H

#include <signal.h>

#include "os/thread.h"

/* As thread_start, for a thread that takes none of the program's signals. */
static inline int quiet_thread_start(pthread_t *thread, void *(*run)(void *), void *context) {
  sigset_t all, earlier;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &earlier);
  int error = thread_start(thread, run, context);
  pthread_sigmask(SIG_SETMASK, &earlier, NULL);
  return error;
}

#endif
