/* Writes what the flight recorder holds as a saved trace, which docs/tracing.md defines. A process
 * that crashes leaves no command behind to convert a recording, so this is done within it. */
#ifndef OBSERVE_FLIGHT_TRACE_H
#define OBSERVE_FLIGHT_TRACE_H

#include <stdio.h>

typedef struct flight_occasion {
  const char *reason; /* "stall", "crash" or "signal" */
  const char *words;  /* "a stall", "SIGSEGV" */
  const char *date;
  const char *fatal_signal; /* its name, or NULL */
} flight_occasion;

/* An error stays on `out`. */
void flight_trace_write(FILE *out, const flight_occasion *occasion);

#endif
