/* The main thread names each wait and counts it. The watchdog's thread only reads the two. */
#include "watchdog.h"

#include <glob.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "measure.h"

static _Atomic(const char *) awaited;
static atomic_long waits;
static _Atomic pid_t followed;

void watchdog_follow(pid_t pid) { followed = pid; }

void waiting_for(const char *what) {
  atomic_store_explicit(&awaited, what, memory_order_relaxed);
  atomic_fetch_add_explicit(&waits, 1, memory_order_relaxed);
}

/* wchan holds the kernel function in which a thread sleeps, or 0 while it runs. */
static void print_threads(pid_t pid) {
  char text[128];
  snprintf(text, sizeof text, "/proc/%d/task/*/wchan", pid);
  glob_t paths;
  if (glob(text, 0, NULL, &paths) != 0) return;
  for (size_t i = 0; i < paths.gl_pathc; i++) {
    FILE *file = fopen(paths.gl_pathv[i], "re");
    if (!file) continue;
    if (fgets(text, sizeof text, file)) fprintf(stderr, "  %s: %s\n", paths.gl_pathv[i], text);
    fclose(file);
  }
  globfree(&paths);
}

static void *watch(void *unused) {
  const char *setting = getenv("BENCH_PATIENCE");
  long patience = setting ? strtol(setting, NULL, 10) : 10;
  const char *what = NULL;
  for (long seconds = 0; !what || seconds < patience;) {
    long before = waits;
    sleep(1);
    what = awaited;
    seconds = waits == before ? seconds + 1 : 0;
  }
  fprintf(stderr, "bench-load: waited %ld s for %s\n", patience, what);
  print_threads(followed);
  _Exit(1);
  return unused;
}

void watchdog_start(void) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, watch, NULL) == 0);
}
