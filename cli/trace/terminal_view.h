/* The view for a terminal: a row for each callback, and a summary for each track. */
#ifndef CLI_TRACE_TERMINAL_VIEW_H
#define CLI_TRACE_TERMINAL_VIEW_H

#include <stdbool.h>
#include <stdio.h>

#include "sink.h"

/* `is_flight` is for a file of the flight recorder, which ends while its program goes on. */
sink *terminal_view_create(FILE *file, bool shows_internal, bool is_flight);

/* Only says, on stderr, what the trace has left out. */
sink *warning_view_create(void);

#endif
