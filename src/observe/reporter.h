/* Prints what the command asked for, at the right moment and on the loop's own thread: the list of
 * what keeps it alive on a signal or an interruption, and its statistics at the end. */
#ifndef OBSERVE_REPORTER_H
#define OBSERVE_REPORTER_H

#include <rondo/types.h>

typedef struct reporter_tasks {
  bool stats;
  int list_signal;       /* or 0 */
  const char *list_file; /* takes the list of an interruption in place of stderr; or NULL */
} reporter_tasks;

int reporter_start(rondo_loop *loop, const reporter_tasks *tasks);

#endif
