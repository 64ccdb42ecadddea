/* The samples of one long callback, and the culprits that they point to. */
#ifndef OBSERVE_PROFILE_H
#define OBSERVE_PROFILE_H

#include <rondo/guard.h>

/* A place where time was spent. The texts are its own, and never NULL. */
typedef struct culprit {
  rondo_time time;
  unsigned samples;
  bool native;
  char *callback, *request, *stack;
} culprit;

/* Copies a sample that stands for `time`. False, and zeroed, if there is no memory. */
bool culprit_from(culprit *it, const rondo_sample *sample, rondo_time time);
rondo_sample sample_from(const culprit *it);
void culprit_free(culprit *it);

/* Zeroed, it is empty. */
typedef struct profile {
  culprit *stacks; /* one for each that differs */
  size_t count;
  rondo_time time, native_time;
} profile;

void profile_add(profile *profile, const rondo_sample *sample, rondo_time time);
void profile_clear(profile *profile);

enum { MOST_CULPRITS = 8 };

typedef struct culprits {
  culprit all[MOST_CULPRITS]; /* the longest first */
  size_t count;
  uint64_t identity; /* the same for the same places, in any order; 0 for none */
} culprits;

/* As in rondo_engine, or NULL. */
typedef char *(*locate_fn)(const char *stack);

/* The places that took a twentieth of the time, or `enough`. There is one at least, unless the
 * profile is empty. */
culprits culprits_find(const profile *profile, locate_fn locate, rondo_time enough);
void culprits_free(culprits *found);

#endif
