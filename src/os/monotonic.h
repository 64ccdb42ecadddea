/* The real monotonic clock, in nanoseconds. Timers use rondo_clock, which may be virtual. */
#ifndef OS_MONOTONIC_H
#define OS_MONOTONIC_H

#include <stdint.h>
#include <time.h>

enum { NANOSECONDS_PER_SECOND = 1000000000 };

static inline uint64_t monotonic_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static inline struct timespec timespec_of(uint64_t nanoseconds) {
  return (struct timespec){(time_t)(nanoseconds / NANOSECONDS_PER_SECOND),
                           (long)(nanoseconds % NANOSECONDS_PER_SECOND)};
}

#endif
