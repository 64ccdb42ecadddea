/* The guards' own threads. */
#ifndef OBSERVE_QUIET_THREAD_H
#define OBSERVE_QUIET_THREAD_H

#include <pthread.h>
#include <signal.h>

/* As pthread_create, for a thread that takes none of the program's signals. */
static inline int quiet_thread_start(pthread_t *thread, void *(*run)(void *), void *context) {
  sigset_t all, earlier;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &earlier);
  int error = pthread_create(thread, NULL, run, context);
  pthread_sigmask(SIG_SETMASK, &earlier, NULL);
  return error;
}

#endif
