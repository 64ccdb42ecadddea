/* librondo-clock.so stands in front of the C library in every process of a run. The monotonic
 * clocks stay real, since other threads' timeouts count on them. */
#ifndef CLOCK_CLOCK_H
#define CLOCK_CLOCK_H

#include <rondo/private/next.h>
#include <rondo/private/tools.h>
#include <time.h>

/* The layer has them, unless a program has taken it out of LD_PRELOAD. */
#pragma weak rondo_clock
#pragma weak rondo_foreign_date
#pragma weak rondo_quiet_date
#pragma weak rondo_schedule_alarm
#pragma weak rondo_schedule_expect
#pragma weak rondo_virtual_catch_up
#pragma weak rondo_virtual_date
#pragma weak rondo_virtual_file_times
#pragma weak rondo_virtual_sleep

/* RONDO_NEVER for what is too long to count. */
static inline rondo_time nanoseconds_of(struct timespec time) {
  if ((rondo_time)time.tv_sec >= RONDO_NEVER / RONDO_SECOND / 2) return RONDO_NEVER;
  return (rondo_time)time.tv_sec * RONDO_SECOND + (rondo_time)time.tv_nsec;
}

static inline struct timespec timespec_of(rondo_time time) {
  return (struct timespec){(time_t)(time / RONDO_SECOND), (long)(time % RONDO_SECOND)};
}

/* The kernel's date for a deadline that a program has worked out from the world's. Anything else,
 * such as a monotonic time, stays as it is. */
struct timespec real_deadline(struct timespec deadline);

#endif
