/* Durations as people type them: 100ms, 0.1s, 100, "1 min", 1m30s. */
#ifndef CLI_DURATION_H
#define CLI_DURATION_H

#include <rondo/types.h>

/* A number without a unit is milliseconds, and 0 is a duration. Gives NULL, or what is wrong as a
 * static phrase that can follow the text: "is negative". */
const char *duration_parse(const char *text, rondo_time *duration);

#endif
