/* The source of a new trace: a directory of recordings. */
#ifndef CLI_TRACE_RECORDED_H
#define CLI_TRACE_RECORDED_H

#include <rondo.h>
#include <sys/types.h>

#include "sink.h"

/* How the command ended. */
typedef struct ending {
  pid_t pid;
  int wait_status;
  rondo_time time;
} ending;

/* Sends the trace, and finishes the sinks. `command` and `end` may be NULL. Gives 0, or an exit
 * code after saying why. */
int recorded_send(const char *directory, char **command, const ending *end, sink *sinks);

#endif
