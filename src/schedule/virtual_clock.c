#include "schedule/virtual_clock.h"

#include <errno.h>
#include <unistd.h>

#include "os/monotonic.h"
#include "schedule/date.h"
#include "schedule/scheduler.h"

enum {
  READ_NS = 2,
  /* V8 reads the clock a varying number of times. Only this many reads in one callback are taken
   * for a busy wait, which then speeds up. */
  IDLE_READS = 4000,
  BUSY_READ_NS = 200,
  READS_PER_DOUBLING = 50000,
  MAX_DOUBLINGS = 10,
};

static _Thread_local struct {
  uint64_t reads;
  rondo_time shown, real; /* of a thread that is no actor, at its last read */
  int is_main;            /* 1 or -1, once it is known */
} reader;

void clock_pass_until(rondo_time time) {
  rondo_time now = this_world->now;
  if (time / RONDO_MILLISECOND > now / RONDO_MILLISECOND) {
    date_keep_pace(time);
    file_dates_follow(date_shown() +
                      (time / RONDO_MILLISECOND - now / RONDO_MILLISECOND) * RONDO_MILLISECOND);
  }
  while (now < time && !atomic_compare_exchange_weak(&this_world->now, &now, time)) continue;
}

void clock_take_step(rondo_time duration) {
  this_world->changes++;
  this_world->stuck = false;
  if (this_actor->launcher) return;
  date_note_standstill(this_world->now);
  this_world->steps++;
  this_actor->has_stepped = true;
  clock_pass_until(this_world->now + duration);
}

void clock_note_progress(void) { reader.reads = 0; }

static wake_reason sleep_until(rondo_time deadline) {
  jobs_start_all();
  this_world->changes++;
  wake_reason reason = permit_sleep(deadline);
  this_world->steps++;
  return reason;
}

/* A busy wait. What it waits for may be another actor's doing, or a job's. */
static void spin(void) {
  uint64_t doublings = reader.reads / READS_PER_DOUBLING;
  rondo_time before = this_world->now;
  clock_pass_until(before + ((rondo_time)BUSY_READ_NS
                             << (doublings < MAX_DOUBLINGS ? doublings : MAX_DOUBLINGS)));
  if (!this_actor || before / RONDO_MILLISECOND == this_world->now / RONDO_MILLISECOND) return;
  jobs_start_all();
  if (permit_must_yield()) sleep_until(this_world->now);
}

void clock_show_late(void) {
  this_world->lateness = (RONDO_MILLISECOND - this_world->read_offset) * 3 / 4;
  this_world->late_until = (this_world->now / RONDO_MILLISECOND + 1) * RONDO_MILLISECOND;
}

static rondo_time lateness(void) {
  return this_world->now < this_world->late_until ? this_world->lateness : 0;
}

static rondo_time show(bool whole_milliseconds) {
  rondo_time now = this_world->now;
  return (whole_milliseconds ? now - now % RONDO_MILLISECOND + lateness() : now) +
         this_world->read_offset;
}

/* A thread without a loop, such as a watchdog, sees the clock run on in real time. Its timeouts
 * must end even while the actor that it watches is stuck. */
static rondo_time read_as_helper(void) {
  rondo_time real = monotonic_now(), flowed = reader.real ? reader.shown + real - reader.real : 0;
  reader.real = real;
  return reader.shown = flowed > show(true) ? flowed : show(true);
}

/* An engine's timers count whole milliseconds. Its clock shows no more than that, and so finds
 * that one has fired early only where the schedule says so. */
rondo_time clock_read(void) {
  actor *self = this_actor;
  if (!self && !reader.is_main) reader.is_main = gettid() == getpid() ? 1 : -1;
  if (!self && reader.is_main < 0) return read_as_helper();
  if (++reader.reads > IDLE_READS) {
    spin();
  } else if (atomic_fetch_add(&this_world->read_offset, READ_NS) + READ_NS + lateness() >=
             RONDO_MILLISECOND) {
    clock_pass_until(this_world->now + RONDO_MILLISECOND);
    this_world->read_offset = 0;
  }
  return show(!self || self->engine);
}

int rondo_virtual_sleep(rondo_time duration, bool join) {
  bool was_actor = this_actor;
  if (!this_world || !(join ? actor_join(false) : actor_borrow())) return -ENOENT;
  rondo_time now = this_world->now;
  rondo_time deadline = duration < RONDO_NEVER - now ? now + duration : RONDO_NEVER;
  date_note_standstill(now);
  if (join) file_dates_note_change(); /* The shell around it has had its turn. */
  bool was_ended = sleep_until(deadline) == WAKE_SIGNAL || this_world->now < deadline;
  if (!was_actor && join) actor_leave();
  if (!was_actor) this_actor = NULL;
  return was_ended ? -EINTR : 0;
}

void rondo_virtual_catch_up(rondo_time until) {
  if (this_world && this_actor) clock_pass_until(until);
}
