/* Puts the C library's date and sleeps on a world's clock, and tells the world of signals.
 * clock_gettime stays real, since other threads' timeouts count on it. */
#include <errno.h>
#include <rondo/private/tools.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

/* The layer has them, unless a program has taken it out of LD_PRELOAD. */
#pragma weak rondo_schedule_expect
#pragma weak rondo_virtual_date
#pragma weak rondo_virtual_sleep

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved

EXPORTED int gettimeofday(struct timeval *time, void *zone) {
  rondo_time date = rondo_virtual_date && !zone ? rondo_virtual_date() : 0;
  if (!date) return (int)syscall(SYS_gettimeofday, time, zone);
  *time = (struct timeval){(time_t)(date / RONDO_SECOND), (long)(date % RONDO_SECOND / 1000)};
  return 0;
}

/* Another program might count its sleeps against a clock that is real. */
static bool only_sleeps(void) { return strcmp(program_invocation_short_name, "sleep") == 0; }

/* Gives 0 or an errno, as clock_nanosleep does. */
static int sleep_for(const struct timespec *length, struct timespec *left) {
  bool valid = length && length->tv_sec >= 0 && (rondo_time)length->tv_nsec < RONDO_SECOND;
  int error = -ENOENT;
  if (valid && rondo_virtual_sleep) {
    bool endless = (rondo_time)length->tv_sec >= RONDO_NEVER / RONDO_SECOND / 2;
    rondo_time duration = (rondo_time)length->tv_sec * RONDO_SECOND + (rondo_time)length->tv_nsec;
    error = rondo_virtual_sleep(endless ? RONDO_NEVER : duration, only_sleeps());
  }
  if (error == -ENOENT) return clock_nanosleep(CLOCK_MONOTONIC, 0, length, left);
  if (error && left) *left = *length;
  return -error;
}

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

EXPORTED int kill(pid_t pid, int signal) {
  if (signal && rondo_schedule_expect) rondo_schedule_expect();
  return (int)syscall(SYS_kill, pid, signal);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
