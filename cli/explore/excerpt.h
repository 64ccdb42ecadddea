#ifndef CLI_EXPLORE_EXCERPT_H
#define CLI_EXPLORE_EXCERPT_H

#include "trial.h"

/* Prints a few lines of a run's output under a title, or those in which it differs from `usual`.
 * Nothing if there are none. */
void print_excerpt(const char *title, const output *own, const output *usual);

#endif
