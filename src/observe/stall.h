/* What the watchdog has learned of a stall from its samples, and how it says so. */
#ifndef OBSERVE_STALL_H
#define OBSERVE_STALL_H

#include <rondo/guard.h>

typedef struct stall_profile {
  unsigned samples;
  unsigned progress[RONDO_STALL_BATCH + 1]; /* samples by their progress, since the last report */
  char callback[256];                       /* with the stack: of the best sample since then */
  char stack[2048];
} stall_profile;

void profile_add(stall_profile *profile, const rondo_sample *sample);
rondo_stall_cause profile_cause(const stall_profile *profile);

/* Forgets what has been reported. */
void profile_reset(stall_profile *profile);

typedef struct stall_warning {
  const char *part; /* the engine's name, or NULL */
  bool has_engine;
  bool repeated; /* this stall has had a warning before */
} stall_warning;

void stall_warn(const rondo_stall *stall, const stall_warning *warning);

#endif
