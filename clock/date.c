/* The world's date for the C library's calls that read it, or wait until one. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include "clock.h"

/* No machine has been up for this many seconds, and every date is later. */
enum { EARLIEST_DATE = 1000000000 };

extern void node_module_register(void *module) __attribute__((weak));

/* dlsym may allocate, and an allocator may read the clock. So this is found before it is needed. */
static int (*next_gettime)(clockid_t, struct timespec *);

__attribute__((constructor)) static void find_gettime(void) { next_gettime = NEXT(clock_gettime); }

static int real_time(clockid_t clock, struct timespec *time) {
  return next_gettime ? next_gettime(clock, time) : (int)syscall(SYS_clock_gettime, clock, time);
}

/* Or 0 outside a world. Node is not foreign even before its loop has begun. */
static rondo_time world_date(rondo_time (*read)(void)) {
  if (!read) return 0;
  rondo_time date = node_module_register ? 0 : rondo_foreign_date();
  return date ? date : read();
}

struct timespec real_deadline(struct timespec deadline) {
  bool is_date = deadline.tv_sec >= EARLIEST_DATE && (rondo_time)deadline.tv_nsec < RONDO_SECOND;
  rondo_time until = nanoseconds_of(deadline);
  rondo_time date = is_date && until != RONDO_NEVER ? world_date(rondo_quiet_date) : 0;
  if (!date) return deadline;
  struct timespec real;
  real_time(CLOCK_REALTIME, &real);
  return timespec_of(nanoseconds_of(real) + (until > date ? until - date : 0));
}

/* A loop's thread that has waited in vain finds that the time has come. */
static int after_wait(int error, const struct timespec *deadline) {
  rondo_time date =
      error == ETIMEDOUT && deadline->tv_sec >= EARLIEST_DATE ? world_date(rondo_quiet_date) : 0;
  if (date && date < nanoseconds_of(*deadline))
    rondo_virtual_catch_up(rondo_clock() + nanoseconds_of(*deadline) - date + RONDO_MILLISECOND);
  return error;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved

/* Under another name, since glibc's header says that `time` is never NULL. */
EXPORTED int get_time_of_day(struct timeval *time, void *zone) __asm__("gettimeofday");

int get_time_of_day(struct timeval *time, void *zone) {
  rondo_time date = world_date(rondo_virtual_date);
  if ((!date || zone) && syscall(SYS_gettimeofday, time, zone)) return -1;
  if (date && time)
    *time = (struct timeval){(time_t)(date / RONDO_SECOND), (long)(date % RONDO_SECOND / 1000)};
  return 0;
}

EXPORTED int clock_gettime(clockid_t clock, struct timespec *time) {
  bool is_date = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE;
  rondo_time date = is_date ? world_date(rondo_quiet_date) : 0;
  if (!date) return real_time(clock, time);
  *time = timespec_of(date);
  return 0;
}

EXPORTED time_t time(time_t *out) {
  struct timespec date = {0};
  clock_gettime(CLOCK_REALTIME, &date);
  if (out) *out = date.tv_sec;
  return date.tv_sec;
}

EXPORTED int timespec_get(struct timespec *time, int base) {
  if (base != TIME_UTC) return NEXT(timespec_get)(time, base);
  return clock_gettime(CLOCK_REALTIME, time) ? 0 : base;
}

EXPORTED int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
                             struct timespec *left) {
  if (clock != CLOCK_REALTIME || !(flags & TIMER_ABSTIME) || !time)
    return NEXT(clock_nanosleep)(clock, flags, time, left);
  struct timespec real = real_deadline(*time);
  int error = NEXT(clock_nanosleep)(clock, flags, &real, left);
  if (!error) after_wait(ETIMEDOUT, time);
  return error;
}

EXPORTED int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                    const struct timespec *deadline) {
  struct timespec real = real_deadline(*deadline);
  return after_wait(NEXT_OF_CONDITIONS(pthread_cond_timedwait)(condition, mutex, &real), deadline);
}

EXPORTED int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *deadline) {
  struct timespec real = real_deadline(*deadline);
  return after_wait(NEXT(pthread_mutex_timedlock)(mutex, &real), deadline);
}

EXPORTED int sem_timedwait(sem_t *semaphore, const struct timespec *deadline) {
  struct timespec real = real_deadline(*deadline);
  if (NEXT(sem_timedwait)(semaphore, &real) == 0) return 0;
  errno = after_wait(errno, deadline);
  return -1;
}

#ifdef __GLIBC__
EXPORTED int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                    clockid_t clock, const struct timespec *deadline) {
  struct timespec real = real_deadline(*deadline);
  return after_wait(NEXT(pthread_cond_clockwait)(condition, mutex, clock, &real), deadline);
}
#endif

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
