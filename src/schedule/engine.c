/* What an engine does for the scheduler between two callbacks: it tells of its timers, and collects
 * garbage. */
#include "schedule/scheduler.h"

bool rondo_schedule_has_values(void) {
  return this_world && this_world->has_schedule && format_from(2);
}

bool rondo_schedule_has_long_delays(void) {
  return this_world && this_world->schedule.flags & RONDO_SCHEDULE_LONG_DELAYS;
}

bool rondo_schedule_chooses(rondo_loop *loop) {
  const scheduler *self = rondo_schedule_has_values() ? scheduler_of(loop) : NULL;
  return self && scheduler_chooses(self) && !this_world->is_over;
}

void rondo_schedule_before_poll(rondo_loop *loop, rondo_poll_fn fn) {
  if (!loop->scheduler) return;
  loop->scheduler->before_poll = fn;
}

void engine_before_poll(scheduler *self) {
  if (!self->before_poll) return;
  actor *own = this_actor;
  own->timers = (rondo_engine_timers){0};
  if (!rondo_schedule_chooses(self->loop)) return;
  rondo_poll_facts facts = {.has_moved = own->has_stepped,
                            .delayed = this_world->all_delays,
                            .delayed_long = this_world->long_delays};
  own->has_stepped = false;
  self->before_poll(&facts, &own->timers);
}

bool rondo_schedule_collects(rondo_loop *loop) {
  if (!rondo_schedule_chooses(loop)) return false;
  world_mark(RONDO_WORLD_GARBAGE);
  return choose_now(loop->scheduler, RONDO_CHOICE_COLLECT, 0);
}
