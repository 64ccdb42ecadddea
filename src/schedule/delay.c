#include "schedule/delay.h"

#include "schedule/virtual_clock.h"
#include "schedule/world.h"

enum {
  DELAYS_IN_A_ROW = 4, /* the whole allowance, in max_delays */
  IDLE_PER_DELAY = 4,  /* so much idle time gives one part of it back */
  IDLE_PER_STALL = 100,
  FAR_FOR_STALLS = 50, /* a timer so many max_delays off cannot be reached by stalls */
};

static rondo_time less(rondo_time time, rondo_time by) { return time > by ? time - by : 0; }

static rondo_time whole_allowance(void) { return DELAYS_IN_A_ROW * this_world->schedule.max_delay; }

static rondo_time allowance(void) { return less(whole_allowance(), this_world->delayed); }

bool delay_is_possible(rondo_time deadline, rondo_time limit) {
  rondo_time now = this_world->now;
  return limit > now && less(deadline, now) <= allowance();
}

bool delay_toward(rondo_time deadline, rondo_time limit) {
  if (!delay_is_possible(deadline, limit)) return false;
  rondo_time until = deadline < limit ? deadline : limit;
  this_world->delayed += less(until, this_world->now);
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
