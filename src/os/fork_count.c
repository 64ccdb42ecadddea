#include "os/fork_count.h"

#include <pthread.h>

unsigned fork_count;

static void count(void) { fork_count++; }

static void install(void) { pthread_atfork(NULL, NULL, count); }

void fork_count_start(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, install);
}
