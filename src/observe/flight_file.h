/* The flight recorder's directory. */
#ifndef OBSERVE_FLIGHT_FILE_H
#define OBSERVE_FLIGHT_FILE_H

#include <limits.h>

#include "observe/flight_trace.h"

/* Writes a recording whole or not at all, and then removes the oldest of its reason that are too
 * many. A `path` that is empty gets a new name, and any other file is replaced. */
int flight_file_save(const char *directory, const flight_occasion *occasion, char path[PATH_MAX]);

#endif
