/* As in glibc's libc_nonshared.a, but with a weak reference, so that musl can load the result. */
#include <pthread.h>

typedef void (*fork_handler)(void);

extern void *const own_module __asm__("__dso_handle") __attribute__((visibility("hidden")));
extern int register_handlers(fork_handler prepare, fork_handler parent, fork_handler child,
                             void *module) __asm__("__register_atfork") __attribute__((weak));

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved
int pthread_atfork(fork_handler prepare, fork_handler parent, fork_handler child) {
  return register_handlers(prepare, parent, child, own_module);
}
