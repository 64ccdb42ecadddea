/* Runs the command as a child, yet so that the caller sees no difference: signals are passed on,
 * and this process ends as the command did. */
#ifndef CLI_TRACE_SUPERVISE_H
#define CLI_TRACE_SUPERVISE_H

#include "../launch.h"
#include "recorded.h"

/* `end` is NULL if the command could not be started. Gives 0, or the exit code to end with
 * if the command has succeeded. */
typedef int (*report_fn)(void *context, const ending *end);

/* `report` runs once the command has ended, in a process of its own, which outlives even a SIGKILL
 * to this one. Gives the exit code, unless the command's signal ends this process too. */
int supervise(const launch *command, report_fn report, void *context);

#endif
