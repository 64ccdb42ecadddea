/* The clock's side of a loop under a schedule: what a turn costs, how poll waits, and the choices
 * that hold the loop up. */
#include "io/signal_waiter.h"
#include "loop/clock.h"
#include "schedule/delay.h"
#include "schedule/next_actor.h"
#include "schedule/requests.h"
#include "schedule/scheduler.h"
#include "schedule/virtual_clock.h"

enum {
  /* About what a turn takes on a fast machine. */
  TURN_NS = 2000,
  /* V8 wakes the loop at times of its own, so such polls take no time; but a chain of them must. */
  FREE_POLLS = 64,
  /* Of the reads of the clock in one callback, only so many may find it in a new millisecond. */
  MAX_TICK_READS = 4,
};

rondo_time waiting_next_deadline(const scheduler *self) {
  rondo_time own = timers_next(&self->loop->timers), others = sum_up_waits().program_deadline;
  return own < others ? own : others;
}

bool waiting_begin_poll(rondo_loop *loop, bool may_wait) {
  scheduler *self = scheduler_of(loop);
  if (!self) return false;
  self->poll = (poll_state){.active = true, .may_wait = may_wait && poll_may_wait(loop)};
  if (poll_has_work_at_hand(loop) || !may_wait || timers_next(&loop->timers) <= this_world->now)
    clock_take_step(TURN_NS);
  else if (++self->idle_polls % FREE_POLLS == 0)
    clock_take_step(FREE_POLLS * TURN_NS);
  engine_before_poll(self);
  descriptors_inspect_new(self);
  answers_before_poll(self);
  if (permit_must_yield()) permit_sleep(this_world->now);
  if (!this_actor->launcher) delay_review(waiting_next_deadline(self));
  return true;
}

bool waiting_wait(rondo_loop *loop) {
  scheduler *self = loop->scheduler;
  rondo_time began = this_world->now;
  if (self->answers.awaited && answers_await(self)) {
    atomic_fetch_add(&loop->poller.idle, 2 * (this_world->now - began));
    return true;
  }
  actor_wait wait = {.deadline = timers_next(&loop->timers),
                     .hold_until = events_hold_until(self),
                     .outside = descriptors_reach_outside(self) || self->blocked_jobs};
  wake_reason reason = WAKE_CHANGE;
  if (inbox_sleep(&loop->inbox)) reason = permit_wait(wait, loop->poller.backend.epoll_fd);
  inbox_wake(&loop->inbox);
  atomic_fetch_add(&loop->poller.idle, 2 * (this_world->now - began));
  self->poll.must_deliver = reason == WAKE_DELIVER;
  clock_note_progress();
  timers_settle(&loop->timers, clock_update(loop));
  if (reason != WAKE_DEADLINE || timers_next(&loop->timers) > this_world->now) return true;

  self->idle_polls = 0;
  clock_take_step(0);
  if (delay_longest_stall() >= RONDO_MILLISECOND)
    choose_now(self, RONDO_CHOICE_LATE, delay_longest_stall());
  return false;
}

/* A slow turn lets a timer come before what is at hand. With nothing at hand, the same orders come
 * from events that wait; but a signal or a change of a file cannot be held. */
void waiting_before_timers(scheduler *self) {
  rondo_loop *loop = self->loop;
  rondo_time deadline = timers_next(&loop->timers);
  bool has_rival = poll_has_work_at_hand(loop) || signal_waiters_are_behind(loop) ||
                   loop->services[SERVICE_FILE_WATCHES].state;
  if (has_rival && deadline > this_world->now)
    choose_now(self, RONDO_CHOICE_STALL, deadline - this_world->now);
}

/* Node reads the clock several times for each timer that it runs, to no effect that a late wake-up
 * does not have too. */
void waiting_before_clock_read(scheduler *self) {
  if (self->loop->phase == RONDO_PHASE_TIMERS || self->ticks) return;
  if (!self->clock_reads++ || self->clock_reads > MAX_TICK_READS) return;
  self->ticks =
      choose_now(self, RONDO_CHOICE_TICK, RONDO_MILLISECOND - this_world->now % RONDO_MILLISECOND);
}
