#include "schedule/delay.h"

#include "schedule/virtual_clock.h"
#include "schedule/world.h"

enum {
  DELAYS_IN_A_ROW = 4, /* the whole allowance, in max_delays */
  IDLE_PER_DELAY = 4,  /* so much idle time gives one part of it back */
  IDLE_PER_STALL = 100,
  FAR_FOR_STALLS = 50, /* a timer so many max_delays off cannot be reached by stalls */
};

#define LONGEST_DELAY (50 * RONDO_MILLISECOND)
/* An engine may know the time of its timer only to within a millisecond. */
#define TIMER_SLACK (RONDO_MILLISECOND * 3 / 2)

static rondo_time less(rondo_time time, rondo_time by) { return time > by ? time - by : 0; }

static rondo_time whole_allowance(void) { return DELAYS_IN_A_ROW * this_world->schedule.max_delay; }

static rondo_time least(rondo_time time, rondo_time other_or_0) {
  return other_or_0 && other_or_0 < time ? other_or_0 : time;
}

/* Those of all actors taken together, with RONDO_NEVER for none. */
static rondo_engine_timers sum_up_timers(void) {
  rondo_engine_timers all = {RONDO_NEVER, RONDO_NEVER, RONDO_NEVER, RONDO_NEVER, RONDO_NEVER};
  EACH_ACTOR (each) {
    const rondo_engine_timers *own = &each->timers;
    if (each->state < ACTOR_WAITING || each->launcher) continue;
    if (own->short_due + TIMER_SLACK > this_world->now && own->short_due < all.short_due) {
      all.short_due = own->short_due;
      all.short_clear = own->short_clear;
    }
    all.long_due = least(all.long_due, own->long_due);
    all.long_limit = least(all.long_limit, own->long_limit);
    all.limit = least(all.limit, own->limit);
  }
  return all;
}

static rondo_time allowance(void) {
  rondo_time own = less(whole_allowance(), this_world->delayed);
  rondo_time room =
      this_world->long_delays ? less(sum_up_timers().limit, this_world->all_delays) : own;
  return own < room ? own : room;
}

/* Until when events may wait for a short timer, or 0. */
static rondo_time long_limit(rondo_time hold_until) {
  if (!(this_world->schedule.flags & RONDO_SCHEDULE_LONG_DELAYS) || hold_until == RONDO_NEVER)
    return 0;
  rondo_engine_timers all = sum_up_timers();
  rondo_time held_since = hold_until - this_world->schedule.max_delay;
  bool is_near = all.short_due <= held_since + LONGEST_DELAY + TIMER_SLACK;
  bool is_harmless =
      is_near && all.short_clear < all.long_due &&
      this_world->all_delays + less(all.short_due, this_world->now) <= all.long_limit;
  return is_harmless ? all.short_due + TIMER_SLACK : 0;
}

rondo_time delay_limit(rondo_time hold_until) {
  rondo_time limit = long_limit(hold_until), waited_until = this_world->long_delay_end;
  /* What has waited for a timer may also wait for what that timer begins at once. */
  bool has_waited = waited_until && hold_until - this_world->schedule.max_delay < waited_until;
  if (has_waited && limit < waited_until + TIMER_SLACK) limit = waited_until + TIMER_SLACK;
  return limit > hold_until ? limit : hold_until;
}

static bool is_allowed(rondo_time deadline, rondo_time hold_until) {
  return hold_until > this_world->now && less(deadline, this_world->now) <= allowance();
}

bool delay_is_possible(rondo_time deadline, rondo_time hold_until) {
  return is_allowed(deadline, hold_until) || deadline < long_limit(hold_until);
}

bool delay_toward(rondo_time deadline, rondo_time hold_until) {
  bool allowed = is_allowed(deadline, hold_until);
  bool is_long = !(allowed && deadline <= hold_until) && deadline < long_limit(hold_until);
  if (!allowed && !is_long) return false;
  rondo_time until = is_long || deadline < hold_until ? deadline : hold_until;
  rondo_time duration = less(until, this_world->now);
  *(is_long ? &this_world->long_delays : &this_world->delayed) += duration;
  this_world->all_delays += duration;
  if (is_long) this_world->long_delay_end = until;
  clock_pass_until(until);
  return true;
}

rondo_time delay_longest_stall(void) {
  rondo_time own = less(this_world->schedule.max_delay, this_world->stalled);
  return own < allowance() ? own : allowance();
}

void delay_count_stall(rondo_time duration) {
  this_world->delayed += duration;
  this_world->stalled += duration;
  this_world->all_delays += duration;
}

void delay_stall(rondo_time duration) {
  delay_count_stall(duration);
  clock_pass_until(this_world->now + duration);
}

void delay_refill(rondo_time idle) {
  this_world->delayed = less(this_world->delayed, idle / IDLE_PER_DELAY);
  this_world->stalled = less(this_world->stalled, idle / IDLE_PER_STALL);
}

void delay_review(rondo_time deadline) {
  rondo_time distance = less(deadline, this_world->now);
  if (distance > whole_allowance()) this_world->delayed = 0;
  if (distance > FAR_FOR_STALLS * this_world->schedule.max_delay) this_world->stalled = 0;
}
