/* Running after every other library's destructor. */
#ifndef OS_LAST_AT_EXIT_H
#define OS_LAST_AT_EXIT_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __GLIBC__
/* Unlike atexit, this need not tie the function to the caller's library. */
int register_at_exit(void (*function)(void *), void *data, void *module) __asm__("__cxa_atexit");
#endif

/* For a preloaded library's destructor: has `function` run after the other destructors, or gives
 * false. glibc runs those later, and then any exit handler that was added meanwhile. musl has run
 * them already. */
static inline bool run_last_at_exit(void (*function)(void *)) {
#ifdef __GLIBC__
  return register_at_exit(function, NULL, NULL) == 0;
#else
  (void)function;
  return false;
#endif
}

#endif
