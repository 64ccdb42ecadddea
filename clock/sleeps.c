/* Puts the C library's sleeps on the world's clock. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "clock.h"

/* Another program might count its sleeps against a clock that is real. */
static bool only_sleeps(void) { return strcmp(program_invocation_short_name, "sleep") == 0; }

/* Gives 0 or an errno, as clock_nanosleep does. */
static int sleep_for(const struct timespec *length, struct timespec *left) {
  bool valid = length && length->tv_sec >= 0 && (rondo_time)length->tv_nsec < RONDO_SECOND;
  if (!valid || !rondo_virtual_sleep) return clock_nanosleep(CLOCK_MONOTONIC, 0, length, left);
  rondo_time duration = nanoseconds_of(*length), began = rondo_clock();
  int error = rondo_virtual_sleep(duration, only_sleeps());
  if (error == -ENOENT) return clock_nanosleep(CLOCK_MONOTONIC, 0, length, left);
  if (!error || !left) return -error;
  rondo_time slept = rondo_clock() - began;
  *left = duration == RONDO_NEVER ? *length : timespec_of(slept < duration ? duration - slept : 0);
  return -error;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved

EXPORTED int nanosleep(const struct timespec *length, struct timespec *left) {
  int error = sleep_for(length, left);
  if (error) errno = error;
  return error ? -1 : 0;
}

EXPORTED int usleep(useconds_t length) {
  return nanosleep(&(struct timespec){length / 1000000, length % 1000000 * 1000L}, NULL);
}

EXPORTED unsigned sleep(unsigned seconds) {
  struct timespec left = {0};
  return nanosleep(&(struct timespec){seconds, 0}, &left) ? (unsigned)left.tv_sec : 0;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
