#include "observe/trace_output.h"

#include <dlfcn.h>
#include <pthread.h>

typedef void (*tap_fn)(int fd, const void *bytes, size_t size);

static list listeners = {&listeners, &listeners};
static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static _Atomic unsigned long claims;

/* It never waits for the lock: a signal handler may be writing. */
static void on_output(int fd, const void *bytes, size_t size) {
  if (pthread_rwlock_tryrdlock(&lock) != 0) return;
  output_listener *latest = NULL;
  for (list *node = listeners.next; node != &listeners; node = node->next) {
    output_listener *each = CONTAINER_OF(node, output_listener, link);
    if (each->thread == __builtin_thread_pointer() && (!latest || each->claimed > latest->claimed))
      latest = each;
  }
  if (latest) latest->wrote(latest, fd, bytes, size);
  pthread_rwlock_unlock(&lock);
}

static void free_lock(void) { pthread_rwlock_init(&lock, NULL); }

static void connect_to_tap(void) {
  _Atomic(tap_fn) *tap = dlsym(RTLD_DEFAULT, "rondo_output_tap");
  if (tap) *tap = on_output;
  pthread_atfork(NULL, NULL, free_lock);
}

void output_listen(output_listener *listener) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, connect_to_tap);
  output_claim(listener);
  pthread_rwlock_wrlock(&lock);
  list_append(&listeners, &listener->link);
  pthread_rwlock_unlock(&lock);
}

void output_claim(output_listener *listener) {
  if (listener->claimed == claims && listener->thread == __builtin_thread_pointer()) return;
  listener->thread = __builtin_thread_pointer();
  listener->claimed = ++claims;
}

void output_unlisten(output_listener *listener) {
  pthread_rwlock_wrlock(&lock);
  list_remove(&listener->link);
  pthread_rwlock_unlock(&lock);
}
