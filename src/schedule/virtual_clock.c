#include "schedule/virtual_clock.h"

#include <errno.h>
#include <unistd.h>

#include "os/monotonic.h"
#include "schedule/baton.h"
#include "schedule/scheduler.h"

enum {
  CREEP_NS = 2,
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
  while (now < time && !atomic_compare_exchange_weak(&this_world->now, &now, time)) continue;
}

void clock_note_progress(void) { reader.reads = 0; }

static verdict sleep_until(actor *self, rondo_time deadline) {
  scheduler_before_blocking();
  this_world->news++;
  verdict verdict = baton_wait(self, (wish){deadline, RONDO_NEVER, .deaf = true}, -1);
  this_world->steps++;
  return verdict;
}

/* What it waits for may be another actor's doing, or a job's. */
static void spin(actor *self) {
  uint64_t doublings = reader.reads / READS_PER_DOUBLING;
  rondo_time before = this_world->now;
  clock_pass_until(before + ((rondo_time)BUSY_READ_NS
                             << (doublings < MAX_DOUBLINGS ? doublings : MAX_DOUBLINGS)));
  if (!self || before / RONDO_MILLISECOND == this_world->now / RONDO_MILLISECOND) return;
  scheduler_before_blocking();
  if (baton_is_due(self)) sleep_until(self, this_world->now);
}

static rondo_time show(bool whole_milliseconds) {
  rondo_time now = this_world->now;
  return (whole_milliseconds ? now - now % RONDO_MILLISECOND : now) + this_world->creep;
}

/* Its timeouts must end even while the actor that it watches is stuck. */
static rondo_time read_as_helper(void) {
  rondo_time real = monotonic_now(), flowed = reader.real ? reader.shown + real - reader.real : 0;
  reader.real = real;
  return reader.shown = flowed > show(true) ? flowed : show(true);
}

/* An engine's timers count whole milliseconds. Its clock shows no more than that, and so never
 * finds that one has fired early. */
rondo_time schedule_read_clock(void) {
  actor *self = actor_self();
  if (!self && !reader.is_main) reader.is_main = gettid() == getpid() ? 1 : -1;
  if (!self && reader.is_main < 0) return read_as_helper();
  if (++reader.reads > IDLE_READS) {
    spin(self);
  } else if (atomic_fetch_add(&this_world->creep, CREEP_NS) + CREEP_NS >= RONDO_MILLISECOND) {
    clock_pass_until(this_world->now + RONDO_MILLISECOND);
    this_world->creep = 0;
  }
  return show(!self || self->engine);
}

rondo_time rondo_virtual_date(void) {
  if (!this_world) return 0;
  scheduler_before_reading_clock();
  return schedule_read_clock() - this_world->start + this_world->date_at_start;
}

int rondo_virtual_sleep(rondo_time duration, bool join) {
  if (!this_world) return -ENOENT;
  bool guest = !actor_self();
  actor *self = join ? actor_join(false) : actor_borrow();
  if (!self) return -ENOENT;
  rondo_time now = this_world->now;
  verdict verdict = sleep_until(self, duration < RONDO_NEVER - now ? now + duration : RONDO_NEVER);
  if (guest && join) actor_leave();
  if (guest && !join) actor_forget();
  return verdict == VERDICT_SIGNAL ? -EINTR : 0;
}

void rondo_virtual_catch_up(rondo_time until) {
  if (this_world && actor_self()) clock_pass_until(until);
}
