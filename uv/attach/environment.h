/* What the command and the layer agree on. */
#ifndef UV_ATTACH_ENVIRONMENT_H
#define UV_ATTACH_ENVIRONMENT_H

#include <stdio.h>
#include <stdlib.h>

/* Holds the id of the process that the user asked for. It lasts through exec, so it covers a
 * script's interpreter. */
#define COMMAND_PID_VARIABLE "RONDO_COMMAND_PID"

/* Holds the flags of `rondo run`, for the message below. If it is unset, the command is useless
 * without rondo's loop, as under `rondo trace`, and is stopped if the layer cannot attach. */
#define FLAGS_VARIABLE "RONDO_RUN_FLAGS"

/* Holds the obstacle that an ancestor has reported, so that a tree of Nodes reports it once. */
#define REPORTED_VARIABLE "RONDO_NOT_ATTACHED"

enum { EXIT_CANNOT_RUN = 126 };

static inline void report_own_loop(const char *program, const char *obstacle) {
  const char *flags = getenv(FLAGS_VARIABLE);
  if (!flags) flags = "";
  fprintf(stderr, "rondo: cannot attach to %s, so it runs on its own loop%s%s%s: %s\n", program,
          *flags ? " (" : "", flags, *flags ? " will have no effect on it)" : "", obstacle);
}

#endif
