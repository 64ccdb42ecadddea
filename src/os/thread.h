/* Threads and condition variables that behave the same with every C library. */
#ifndef OS_THREAD_H
#define OS_THREAD_H

#include <pthread.h>
#include <time.h>

/* As libuv's threads have. musl's default is 128 KiB, and these threads run the user's callbacks.
 */
enum { THREAD_STACK_SIZE = 8 << 20 };

/* Its timed waits count on CLOCK_MONOTONIC. */
static inline void condition_init(pthread_cond_t *condition) {
  pthread_condattr_t monotonic;
  pthread_condattr_init(&monotonic);
  pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
  pthread_cond_init(condition, &monotonic);
  pthread_condattr_destroy(&monotonic);
}

/* A joinable thread. Gives what pthread_create does. */
static inline int thread_start(pthread_t *thread, void *(*run)(void *), void *argument) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
  int error = pthread_create(thread, &attributes, run, argument);
  pthread_attr_destroy(&attributes);
  return error;
}

#endif
