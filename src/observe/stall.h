/* How the watchdog tells of a stall. */
#ifndef OBSERVE_STALL_H
#define OBSERVE_STALL_H

#include <stdio.h>

#include "observe/profile.h"

typedef struct stall_warning {
  const char *part; /* the engine's name, or NULL */
  const culprits *culprits;
  bool repeated; /* this stall has had a warning before */
  bool has_news; /* which named other culprits */
} stall_warning;

void stall_warn(const rondo_stall *stall, const stall_warning *warning);

/* Begins a new line with "40 ms in NAME", and adds its stack. */
void culprit_print(FILE *text, const char *prefix, const culprit *it);

#endif
