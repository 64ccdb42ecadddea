/* glibc may load the result, and on arm64 it exports this function only under another name. */
#undef pthread_atfork
#include <pthread.h>
#include <stddef.h>

typedef void (*fork_handler)(void);

extern int register_handlers(fork_handler prepare, fork_handler parent, fork_handler child,
                             void *module) __asm__("__register_atfork") __attribute__((weak));

int either_atfork(fork_handler prepare, fork_handler parent, fork_handler child) {
  return register_handlers ? register_handlers(prepare, parent, child, NULL)
                           : pthread_atfork(prepare, parent, child);
}
