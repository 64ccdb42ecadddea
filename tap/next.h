/* Standing in front of a function of the C library. */
#ifndef TAP_NEXT_H
#define TAP_NEXT_H

#include <dlfcn.h>
#include <stdatomic.h>

#define EXPORTED __attribute__((visibility("default")))

static inline void *find_next(_Atomic(void *) *known, const char *name) {
  if (!*known) *known = dlsym(RTLD_NEXT, name);
  return *known;
}

/* The function that this library hides. */
#define NEXT(name)                                 \
  ({                                               \
    static _Atomic(void *) known;                  \
    (__typeof__(&(name)))find_next(&known, #name); \
  })

#endif
