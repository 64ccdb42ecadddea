/* The date is the clock plus `date_at_start`, and every process of the run reads the same one. A
 * process that is not on rondo sleeps and computes in real time, and so may push it on.
 *
 * The date of a run that talks to an outside server is the real one. The clock then still stands
 * still while the program computes, but it lags behind real time by an amount that only grows. So a
 * timer of 50 ms takes at least that long for the server too.
 *
 * Any thread may call these functions. */
#include "schedule/date.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "os/monotonic.h"
#include "schedule/scheduler.h"
#include "schedule/virtual_clock.h"

enum { PAUSE_NS = 200000, SIGNAL_NS = 50000000 };

/* A date that is further ahead than this is set back, and not waited for. */
#define LONGEST_CATCH_UP (5 * RONDO_SECOND)

/* Past clock/, which answers for the C library. */
static rondo_time read_kernel(clockid_t clock) {
  struct timespec date = {0};
  syscall(SYS_clock_gettime, clock, &date);
  return (rondo_time)date.tv_sec * RONDO_SECOND + (rondo_time)date.tv_nsec;
}

rondo_time date_real(void) { return read_kernel(CLOCK_REALTIME); }
rondo_time date_real_coarse(void) { return read_kernel(CLOCK_REALTIME_COARSE); }

static rondo_time whole_milliseconds(rondo_time time) { return time - time % RONDO_MILLISECOND; }

/* The date's milliseconds do not end when the clock's do, so a late read finds it in the next. */
static rondo_time date_at(rondo_time time) {
  if (time < this_world->late_until) time = this_world->late_until;
  return time - this_world->start + this_world->date_at_start;
}

rondo_time date_midnight_after(rondo_time date, bool of_year, bool is_local) {
  time_t seconds = (time_t)(date / RONDO_SECOND);
  struct tm day = {0};
  (is_local ? localtime_r : gmtime_r)(&seconds, &day);
  do {
    day = (struct tm){.tm_year = day.tm_year + of_year,
                      .tm_mon = of_year ? 0 : day.tm_mon,
                      .tm_mday = of_year ? 1 : day.tm_mday + 1,
                      .tm_isdst = -1};
    seconds = is_local ? mktime(&day) : timegm(&day);
  } while (!of_year && day.tm_mday == 1);
  return (rondo_time)seconds * RONDO_SECOND;
}

void date_begin(world_state *world) {
  /* A whole second, since Node's HTTP server sets a timer for the next one. */
  world->date_at_start = (date_real() / RONDO_SECOND + 1) * RONDO_SECOND;
  world->date_is_real = world->schedule.flags & RONDO_SCHEDULE_REAL_DATE;
  world->lag = monotonic_now() - world->start;
  world->moments[0].real = world->real_start = date_real_coarse();
  world->moments[0].date = world->date_at_start;
  world->moment_count = 1;
}

rondo_time date_shown(void) {
  return whole_milliseconds(this_world->date_is_real ? date_real() : date_at(this_world->now));
}

void date_pause(void) {
  int saved = errno;
  this_world->turns++;
  clock_nanosleep(CLOCK_MONOTONIC, 0, &(struct timespec){0, PAUSE_NS}, NULL);
  errno = saved;
}

/* The clock may begin ahead of the kernel's, so `lag` wraps around. */
static int64_t time_to_spare(rondo_time time) {
  return (int64_t)(monotonic_now() - this_world->lag - time);
}

void date_note_standstill(rondo_time time) {
  int64_t spare = this_world->date_is_real ? time_to_spare(time) : 0;
  if (spare > 0) this_world->lag += (rondo_time)spare;
}

void date_keep_pace(rondo_time time) {
  while (this_world->date_is_real && time_to_spare(whole_milliseconds(time)) < 0) date_pause();
}

static void make_real(world_state *world) {
  world->lag = monotonic_now() - world->now;
  world->date_is_real = true;
}

void date_keep_real(void) {
  if (!this_world->has_schedule || !format_from(2) || this_world->date_is_real) return;
  rondo_time shown = date_shown() + RONDO_MILLISECOND;
  while (shown - date_real() < LONGEST_CATCH_UP) date_pause();
  this_world->schedule.flags |= RONDO_SCHEDULE_REAL_DATE;
  if (this_world->marks & RONDO_WORLD_DATE) world_mark(RONDO_WORLD_DATE_WAS_OFF);
  make_real(this_world);
}

void rondo_world_end(rondo_world *world) {
  make_real(world->state);
  world->state->is_over = true;
}

static bool has_ended(int pid) {
  int saved = errno;
  bool ended = kill(pid, 0) < 0 && errno == ESRCH;
  errno = saved;
  return ended;
}

static bool is_set(const real_alarm *alarm) {
  return alarm->pid && monotonic_now() < alarm->until && !has_ended(alarm->pid);
}

/* That of a wrapper around the whole command, such as timeout, is for a run that hangs. */
void rondo_schedule_alarm(rondo_time delay) {
  if (!this_world || !format_from(2)) return;
  if (!this_actor && (!this_world->loops || getpid() == this_world->root)) return;
  real_alarm *alarms = this_world->alarms, *end = alarms + MAX_ALARMS;
  int pid = getpid();
  for (real_alarm *each = alarms; each < end; each++)
    if (each->pid == pid) each->pid = 0;
  for (real_alarm *each = alarms; delay && each < end; each++) {
    int owner = each->pid;
    if (is_set(each) || !atomic_compare_exchange_strong(&each->pid, &owner, pid)) continue;
    each->until = delay < RONDO_NEVER / 2 ? monotonic_now() + delay + SIGNAL_NS : RONDO_NEVER;
    return;
  }
}

bool date_needs_real_time(void) {
  if (!this_world->is_over && this_world->owner && has_ended(this_world->owner))
    rondo_world_end(&(rondo_world){.state = this_world});
  bool has_alarm = false;
  for (unsigned i = 0; i < MAX_ALARMS; i++) has_alarm |= is_set(&this_world->alarms[i]);
  if (has_alarm) this_world->expects_activity = true;
  return has_alarm || this_world->date_is_real;
}

static rondo_time read_date(void) {
  rondo_time time = clock_read();
  if (!this_world->date_is_real) return date_at(time);
  if (this_actor) date_note_standstill(whole_milliseconds(this_world->now));
  return date_real();
}

rondo_time rondo_virtual_date(void) {
  if (!this_world) return 0;
  scheduler *self = scheduler_of_thread();
  if (self && !self->date_is_chosen) waiting_before_clock_read(self);
  if (self) self->date_is_chosen = false;
  return read_date();
}

rondo_time rondo_quiet_date(void) {
  if (!this_world) return 0;
  return this_actor || this_world->date_is_real ? read_date() : date_shown();
}

rondo_time rondo_foreign_date(void) {
  static _Thread_local rondo_time shown, shown_at;
  if (!this_world || this_actor) return 0;
  if (this_world->date_is_real) return date_real();
  rondo_time real = monotonic_now(), flowed = shown ? shown + real - shown_at : 0;
  rondo_time date = date_shown();
  shown_at = real;
  shown = flowed > date ? flowed : date;
  if (shown - date >= RONDO_MILLISECOND) {
    this_world->date_at_start += whole_milliseconds(shown - date);
    file_dates_follow(date_shown());
  }
  return shown;
}
