/* A run's events in the user's terms. */
#ifndef CLI_EXPLORE_WORDS_H
#define CLI_EXPLORE_WORDS_H

#include <rondo.h>
#include <stdio.h>

/* Such as "the read at cache.js:12". */
void print_subject(FILE *to, const rondo_world *world, const rondo_choice *choice);

/* The likeliest, by a run's rondo_world_marks, of what a schedule does not control. */
void print_uncontrolled(FILE *to, unsigned marks);

/* A line for each way in which the run left the usual order. The world must have had
 * RONDO_WORLD_NOTES. */
void print_explanation(FILE *to, const rondo_world *world, const char *indent);

#endif
