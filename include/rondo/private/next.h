/* For the preloaded libraries: standing in front of a function of the C library. */
#ifndef RONDO_PRIVATE_NEXT_H
#define RONDO_PRIVATE_NEXT_H

#include <dlfcn.h>
#include <stdatomic.h>

#define EXPORTED __attribute__((visibility("default")))

/* `known` is only a cache, and guards no other memory. */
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

/* The same for pthread_cond_*. Before 2.36, glibc's dlsym gives their oldest version. */
#if defined(__GLIBC__) && defined(__x86_64__)
#pragma weak dlvsym /* A child for musl may load this library. */
#define NEXT_OF_CONDITIONS(name)                                           \
  ({                                                                       \
    static _Atomic(void *) known;                                          \
    if (!known && dlvsym) known = dlvsym(RTLD_NEXT, #name, "GLIBC_2.3.2"); \
    (__typeof__(&(name)))find_next(&known, #name);                         \
  })
#else
#define NEXT_OF_CONDITIONS(name) NEXT(name)
#endif

#endif
