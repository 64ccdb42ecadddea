/* The picker takes the first of these that applies, and then starts over:
 *
 *   1. If a thread or a process may be about to act, it waits until none is busy (thread_scan.h).
 *   2. If an actor may have something to do now, the one that has waited longest runs.
 *   3. If an actor holds events, the clock moves on toward a near timer, within the bounds of
 *      delay.h. If it cannot, that actor must deliver one.
 *   4. If something outside the world may answer, the clock follows real time for a moment.
 *   5. Otherwise it jumps to the next timer.
 *
 * Only the picker runs this, so it owns the world's plain fields. */
#include "schedule/next_actor.h"

#include <assert.h>
#include <errno.h>
#include <poll.h>
#include <sched.h>

#include "os/monotonic.h"
#include "schedule/date.h"
#include "schedule/delay.h"
#include "schedule/thread_scan.h"
#include "schedule/virtual_clock.h"

enum {
  SLICE_NS = 200000,      /* of virtual time, for which an actor may keep the others from looking */
  QUICK_SCANS = 3,        /* of busy threads, before sleeping between scans */
  SCAN_AGAIN_NS = 200000, /* real time, as are the next three */
  SHORT_WAIT_NS = 200000,
  LONG_WAIT_NS = 20000000,
  SHORT_GAP_NS = 5000000,
  /* A scan takes longer than a timer's callback. After this many in a row that found nothing, with
   * only timers between them, most are skipped. */
  TRUSTED_SCANS = 64,
};

static rondo_time earlier(rondo_time one, rondo_time other) { return one < other ? one : other; }

static bool another_runs_without_permit(void) {
  EACH_ACTOR (each)
    if (each != this_actor && each->state == ACTOR_RUNNING) return true;
  return false;
}

/* Waits until no other thread of the world has anything to do. Each actor must then look again. */
static void wait_until_quiet(void) {
  busy_meter busy = {0};
  thread_scan found = scan_world(false);
  this_world->quiet_scans = found.busy ? 0 : this_world->quiet_scans + 1;
  for (unsigned scans = 0; found.busy; scans++, found = scan_world(false)) {
    if (this_world->stays_busy || busy_for(&busy, found.cpu, BUSY_LIMIT)) break;
    if (scans < QUICK_SCANS)
      sched_yield();
    else
      clock_nanosleep(CLOCK_MONOTONIC, 0, &(struct timespec){0, SCAN_AGAIN_NS}, NULL);
  }
  this_world->stays_busy = found.busy;
  this_world->foreign_reader = found.foreign_reader;
  this_world->foreign_sleeper = found.foreign_sleeper;
  this_world->expects_activity = false;
  if (found.foreign_reader) world_mark(RONDO_WORLD_STRANGERS);
  EACH_ACTOR (each) /* One that was killed could not leave. */
    if (each != this_actor && each->state >= ACTOR_JOINING &&
        !thread_inspect(each->pid, each->tid).state)
      each->state = ACTOR_FREE;
  arrival_admit_all();
  this_world->changes_at_scan = ++this_world->changes;
}

static bool changed_since_scan(void) { return this_world->changes != this_world->changes_at_scan; }

/* Whatever an actor does may set off a thread that needs no permit to answer. */
static bool others_may_be_busy(void) {
  if (this_world->expects_activity) return true;
  return changed_since_scan() && !this_world->stays_busy &&
         (this_world->foreign_reader || another_runs_without_permit());
}

static bool may_skip_scan(void) {
  if (this_world->events_at_scan != this_world->events) this_world->quiet_scans = 0;
  this_world->events_at_scan = this_world->events;
  return this_world->quiet_scans >= TRUSTED_SCANS &&
         ++this_world->quiet_scans % (TRUSTED_SCANS * TRUSTED_SCANS / 4);
}

static bool is_due(const actor *each) { return each->wait.deadline <= this_world->now; }

static bool is_runnable(const actor *each) {
  return each->state == ACTOR_WAITING &&
         (is_due(each) || (!each->wait.sleeps && each->changes_seen != this_world->changes));
}

all_waits sum_up_waits(void) {
  all_waits all = {NULL, RONDO_NEVER, RONDO_NEVER, RONDO_NEVER, false};
  bool has_program = false, launcher_outside = false;
  EACH_ACTOR (each) {
    if (each->state != ACTOR_WAITING) continue;
    const actor_wait *wait = &each->wait;
    all.deadline = earlier(all.deadline, wait->deadline);
    launcher_outside |= each->launcher && wait->outside;
    if (each->launcher) continue;
    has_program = true;
    all.outside |= wait->outside;
    all.program_deadline = earlier(all.program_deadline, wait->deadline);
    all.hold_until = earlier(all.hold_until, wait->hold_until);
    if (wait->hold_until != RONDO_NEVER &&
        (!all.holding || each->last_turn > all.holding->last_turn))
      all.holding = each;
  }
  /* A launcher that listens to its terminal must not slow the program down. */
  all.outside |= launcher_outside && !has_program;
  return all;
}

/* Only the picker's own descriptors end this wait. For those of the other actors it must be short,
 * and it grows only while nothing happens. */
static void follow_real_time(const all_waits *all, int fd) {
  world_state *world = this_world;
  if (world->steps_at_real_wait != world->steps) world->real_wait = 0;
  world->steps_at_real_wait = world->steps;
  world->real_wait = earlier(world->real_wait + world->real_wait / 8 + SHORT_WAIT_NS, LONG_WAIT_NS);
  if (world->is_over) world->real_wait = actor_has_company() ? LONG_WAIT_NS : RONDO_SECOND;
  struct timespec limit = timespec_of(earlier(all->deadline - world->now, world->real_wait));
  rondo_time began = monotonic_now();
  bool was_signalled =
      ppoll(&(struct pollfd){fd, POLLIN, 0}, 1, &limit, NULL) < 0 && errno == EINTR;
  if (was_signalled && this_actor->wait.sleeps) this_actor->wait.deadline = world->now;
  /* The scan and the polls between two such waits take time too. */
  if (began - world->real_wait_ended < SHORT_GAP_NS) began = world->real_wait_ended;
  world->real_wait_ended = monotonic_now();
  clock_pass_until(earlier(all->deadline, world->now + (world->real_wait_ended - began)));
  if (all->program_deadline != RONDO_NEVER || all->outside) world_mark(RONDO_WORLD_REAL_TIME);
  world->changes++;
}

static void pass_idle_time(const all_waits *all, int fd) {
  bool may_be_answered = all->outside || this_world->foreign_sleeper || this_world->stays_busy ||
                         another_runs_without_permit();
  this_world->stuck = !may_be_answered && all->deadline == RONDO_NEVER;
  if (date_needs_real_time() || may_be_answered || this_world->stuck) {
    follow_real_time(all, fd);
  } else {
    delay_refill(all->deadline - this_world->now);
    clock_pass_until(all->deadline);
  }
}

/* One pass over the list at the top. NULL to start over. */
static actor *try_to_pick(int fd, wake_reason *reason) {
  if (others_may_be_busy()) wait_until_quiet();
  actor *next = NULL;
  EACH_ACTOR (each)
    if (is_runnable(each) && (!next || each->last_turn < next->last_turn)) next = each;
  *reason = !next ? WAKE_DELIVER : is_due(next) ? WAKE_DEADLINE : WAKE_CHANGE;
  if (next) return next;
  all_waits all = sum_up_waits();
  if (all.holding) return delay_toward(all.program_deadline, all.hold_until) ? NULL : all.holding;
  if (changed_since_scan() && !may_skip_scan())
    wait_until_quiet();
  else
    pass_idle_time(&all, fd);
  return NULL;
}

actor *next_actor_pick(int fd, wake_reason *reason) {
  actor *next = NULL;
  while (!next) next = try_to_pick(fd, reason);
  assert(next->arrival);
  next->last_turn = ++this_world->turns;
  next->changes_seen = this_world->changes;
  next->turn_began = this_world->now;
  return next;
}

bool next_actor_is_due(void) {
  if (others_may_be_busy()) return true;
  bool slice_is_over = this_world->now - this_actor->turn_began >= SLICE_NS;
  EACH_ACTOR (each)
    if (is_runnable(each) && (slice_is_over || (is_due(each) && !each->launcher))) return true;
  return false;
}
