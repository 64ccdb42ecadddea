#ifndef CLI_EXPLORE_EXCERPT_H
#define CLI_EXPLORE_EXCERPT_H

#include <stdio.h>

#include "trial.h"

/* Prints a few lines of a run's output under a title, or those in which it differs from `usual`.
 * Nothing if there are none. */
void print_excerpt(FILE *to, const char *title, const output *own, const output *usual);

/* The first lines of a test's message, in the same form. */
void print_message(FILE *to, const char *message);

#endif
