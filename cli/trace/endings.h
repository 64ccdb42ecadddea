/* What only the parent of a process or of a worker knows: how it ended, and a worker's name. */
#ifndef CLI_TRACE_ENDINGS_H
#define CLI_TRACE_ENDINGS_H

#include "recorded.h"
#include "recording.h"

typedef struct endings {
  const ending *of_command; /* or NULL */
  mapped_file reaped;       /* what tap/reaping.c has noted */
  json_t *workers;          /* by "PID THREAD-ID": their "worker", "file" and "code" */
} endings;

endings endings_read(const char *directory, const recording *all, size_t count,
                     const ending *of_command);
void endings_free(endings *endings);

/* How a recording's process ended. Its `pid` is 0 if that is not known. */
ending endings_of_process(const endings *endings, const recording *of);

/* Borrowed. NULL if it is no worker, or its parent said nothing. */
const json_t *endings_of_worker(const endings *endings, const recording *of);

/* A new {"code": 0} or {"signal": "SIGKILL"}. */
json_t *exit_of(const ending *end);

#endif
