/* What the two tests of hostile callbacks share: the seeds, and the choice of what to do next.
 *
 * HOSTILE_SEEDS says how many seeds to run, and HOSTILE_FIRST with which to start. A seed fixes the
 * choices, but not the order in which the kernel and the pool answer. */
#ifndef FAULTS_MISCHIEF_H
#define FAULTS_MISCHIEF_H

#include <stdbool.h>
#include <stddef.h>

#include "scenario.h"

typedef struct deed {
  void (*act)(void *self); /* `self` is the handle whose callback is running, or NULL */
  unsigned weight;
} deed;

/* Calls `play` for each seed, in an empty directory, and checks that it leaves no descriptor. Each
 * seed leaves out some of the deeds, so that the others reach states that those would end. */
void mischief_run_seeds(const deed *deeds, size_t count, void (*play)(void));

/* Every callback calls this, and says in `kind` which it is. */
void mischief(const char *kind, void *self);

/* Whether the seed has had all its deeds. */
bool mischief_is_over(void);

/* For a deed that runs the loop, and so may have callbacks within it. */
void mischief_nest(void (*run)(void));

unsigned below(unsigned limit);

/* Every stream carries the same bytes. These are the next at most PAYLOAD_SIZE / 2 of them. */
const char *bytes_from(size_t position);
void check_bytes(size_t *position, const char *data, size_t size);

#endif
