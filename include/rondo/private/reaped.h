/* The file, beside a trace's recordings, that says how each child process ended. */
#ifndef RONDO_PRIVATE_REAPED_H
#define RONDO_PRIVATE_REAPED_H

#include <stdint.h>

#define REAPED_FILE "reaped"

/* It is a row of these. */
typedef struct reaped {
  int32_t pid, wait_status;
  uint64_t time; /* on the monotonic clock, in nanoseconds */
} reaped;

#endif
