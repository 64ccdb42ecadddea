/* Stands between rondo and the C library: notes each call, and fails the one that was chosen. */
#ifndef FAULTS_INJECT_H
#define FAULTS_INJECT_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "calls.h"

/* One fault in one call. Calls are counted by function, which other threads disturb least. */
typedef struct injection {
  call call;
  unsigned ordinal;
  unsigned fault;   /* 0 for none */
  const void *site; /* in rondo's code */
} injection;

enum { MAX_INJECTIONS = 1 << 14 };

/* Shared with the children of the process. */
typedef struct injector {
  injection chosen;
  atomic_bool armed, struck;
  _Atomic uint64_t struck_at;
  atomic_uint counts[CALL_COUNT];
  /* A run without a fault lists all that it could have had. */
  atomic_uint possible_count;
  injection possible[MAX_INJECTIONS];
} injector;

/* Takes over the calls of the rondo that is loaded, be it the library or the layer. */
injector *injector_install(void);

/* Readies the injector for one run. */
void injector_choose(injection chosen);

const char *call_name(call call);

#endif
