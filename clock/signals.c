/* Tells the world of signals: those that a process sends, and those that it asks the kernel for. */
#include <signal.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include "clock.h"

static void note_alarm(rondo_time delay, bool repeats) {
  if (rondo_schedule_alarm) rondo_schedule_alarm(delay && repeats ? RONDO_NEVER : delay);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved

EXPORTED int kill(pid_t pid, int signal) {
  if (signal && rondo_schedule_expect) rondo_schedule_expect();
  return (int)syscall(SYS_kill, pid, signal);
}

EXPORTED unsigned alarm(unsigned seconds) {
  note_alarm(seconds * RONDO_SECOND, false);
  return NEXT(alarm)(seconds);
}

/* The C libraries differ in the type of `which`. */
EXPORTED int set_timer(int which, const struct itimerval *value,
                       struct itimerval *old) __asm__("setitimer");

int set_timer(int which, const struct itimerval *value, struct itimerval *old) {
  if (syscall(SYS_setitimer, which, value, old)) return -1;
  if (which != ITIMER_REAL || !value) return 0;
  struct timespec delay = {value->it_value.tv_sec, value->it_value.tv_usec * 1000};
  note_alarm(nanoseconds_of(delay), timerisset(&value->it_interval));
  return 0;
}

EXPORTED int timer_settime(timer_t timer, int flags, const struct itimerspec *value,
                           struct itimerspec *old) {
  struct itimerspec real = *value;
  if (flags & TIMER_ABSTIME) real.it_value = real_deadline(real.it_value);
  if (NEXT(timer_settime)(timer, flags, &real, old)) return -1;
  if (NEXT(timer_gettime)(timer, &real) == 0)
    note_alarm(nanoseconds_of(real.it_value), nanoseconds_of(real.it_interval));
  return 0;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
