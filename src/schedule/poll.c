/* The poll phase of a loop in a world. */
#include <stdlib.h>

#include "loop/clock.h"
#include "loop/dispatch.h"
#include "loop/wakeup.h"
#include "schedule/delay.h"
#include "schedule/scheduler.h"
#include "schedule/virtual_clock.h"

enum {
  /* About what a turn takes on a fast machine. */
  TURN_NS = 2000,
  /* V8 wakes the loop at times of its own, so such polls take no time; but a chain of them must. */
  FREE_POLLS = 64,
  MAX_UNCHOSEN = 8,
};

/* Signals and changes of files, which the kernel has no way to delay. */
typedef struct unchosen {
  ready_event events[MAX_UNCHOSEN];
  size_t count;
} unchosen;

static int by_key(const void *one, const void *other) {
  uint32_t first = (uint32_t)((const ready_event *)one)->key;
  uint32_t second = (uint32_t)((const ready_event *)other)->key;
  return (first > second) - (first < second);
}

static void gather_descriptors(scheduler *self, unchosen *rest) {
  poller *poller = &self->loop->poller;
  watchers_apply(self->loop);
  channels_enrol(self);
  int count = poller->ready_count;
  count +=
      poller->backend.ops->wait(&poller->backend, poller->ready + count, READY_CAPACITY - count, 0);
  poller->ready_count = poller->ready_next = 0;
  /* The kernel lists them as they became ready, which only actors do in the same order each time.
   */
  if (self->has_spawned) qsort(poller->ready, (size_t)count, sizeof(ready_event), by_key);
  self->polls++;
  for (int i = 0; i < count; i++) {
    watcher *watcher = watcher_of(self->loop, poller->ready[i]);
    if (watcher && !channel_offer(self, watcher, poller->ready[i].events) &&
        rest->count < MAX_UNCHOSEN)
      rest->events[rest->count++] = poller->ready[i];
  }
  channels_withdraw_unready(self);
}

static void gather_wakeups(scheduler *self) {
  if (!self->loop->poller.wakeups_due || list_linked(&self->wakeups.link)) return;
  if (!wakeups_are_held(self->loop)) return;
  scheduler_begin(self, &self->wakeups, KEY_WAKEUP, RONDO_KIND_WAKEUP);
  offer_add(self, &self->wakeups, RONDO_CHOICE_WAKEUP, self->wakeups.source.key);
}

static void gather(scheduler *self, unchosen *rest, bool busy) {
  gather_descriptors(self, rest);
  jobs_collect(self);
  jobs_finish_computing(self);
  gather_wakeups(self);
  children_gather(self);
  LIST_EACH (node, &self->offers) CONTAINER_OF(node, offer, link)->ripe = true;
  jobs_hold_fresh(self, busy);
}

static bool run_unchosen(scheduler *self, const unchosen *rest) {
  rondo_loop *loop = self->loop;
  size_t count = results_run(loop);
  if (loop->poller.wakeups_due) {
    loop->poller.wakeups_due = false;
    count += wakeups_run(loop);
  }
  for (size_t i = 0; i < rest->count; i++) {
    watcher *watcher = watcher_of(loop, rest->events[i]);
    if (watcher) watcher_run(loop, watcher, rest->events[i].events);
  }
  if (rest->count) world_mark(RONDO_WORLD_STRANGERS);
  this_world->steps += rest->count && !self->actor->launcher;
  loop->metrics.events += count + rest->count;
  return count + rest->count;
}

static void charge_turn(const scheduler *self, unsigned turns) {
  this_world->news++;
  this_world->stuck = false;
  if (self->actor->launcher) return;
  this_world->steps++;
  clock_pass_until(this_world->now + turns * TURN_NS);
}

static void maybe_oversleep(scheduler *self) {
  rondo_time delay = delay_longest_stall();
  if (delay >= RONDO_MILLISECOND &&
      scheduler_flip(self, scheduler_next_key(self, KEY_LATE), RONDO_CHOICE_LATE, delay))
    delay_stall(delay);
}

static verdict wait_for_turn(scheduler *self, rondo_time deadline) {
  rondo_loop *loop = self->loop;
  wish wish = {.deadline = deadline, .limit = offers_limit(self)};
  wish.outside = channels_reach_outside(self) || self->jobs_outside;
  rondo_time began = this_world->now;
  if (!inbox_sleep(&loop->inbox)) return VERDICT_LOOK;
  verdict verdict = baton_wait(actor_self(), wish, loop->poller.backend.epoll_fd);
  inbox_wake(&loop->inbox);
  atomic_fetch_add(&loop->poller.idle, 2 * (this_world->now - began));
  return verdict;
}

/* Work that an engine gives its own threads takes one turn for each of its stages, however long it
 * really takes. Events may wait for it. */
static bool hears_from_helper(scheduler *self) {
  rondo_loop *loop = self->loop;
  self->expects_helper &= loop->poller.wakeups_due && !wakeups_are_held(loop);
  if (self->expects_helper) schedule_expect_stir();
  return self->expects_helper;
}

static void poll_until(scheduler *self, bool waits) {
  rondo_loop *loop = self->loop;
  bool asleep = false;
  for (verdict verdict = VERDICT_LOOK;;) {
    timers_settle(&loop->timers, clock_update(loop));
    rondo_time deadline = timers_next(&loop->timers);
    if (verdict == VERDICT_TIME && deadline <= this_world->now) break;
    bool busy = !waits || deadline <= loop->now;
    unchosen rest = {.count = 0};
    gather(self, &rest, busy);
    bool has_any = rest.count || loop->poller.wakeups_due || !list_empty(&self->offers);
    if (asleep && has_any) observe_wait_end(loop, true);
    asleep &= !has_any;
    bool delivered =
        rounds_run(self, hears_from_helper(self) || busy || rest.count, verdict == VERDICT_DELIVER);
    if (delivered) self->idle_polls = 0;
    if (run_unchosen(self, &rest) || delivered) return;
    if (busy) {
      if (asleep) observe_wait_end(loop, false);
      return;
    }
    if (!asleep)
      observe_wait_begin(loop, deadline == RONDO_NEVER ? deadline : deadline - loop->now);
    asleep = true;
    verdict = wait_for_turn(self, deadline);
  }
  observe_wait_end(loop, false);
  self->idle_polls = 0;
  charge_turn(self, 0);
  maybe_oversleep(self);
}

bool schedule_poll(rondo_loop *loop, bool may_wait) {
  scheduler *self = scheduler_of(loop);
  if (!self) return false;
  bool waits = may_wait && poll_may_wait(loop);
  if (poll_has_work_at_hand(loop) || !may_wait || timers_next(&loop->timers) <= this_world->now)
    charge_turn(self, 1);
  else if (++self->idle_polls % FREE_POLLS == 0)
    charge_turn(self, FREE_POLLS);
  actor *actor = actor_self();
  if (baton_is_due(actor)) {
    channels_enrol(self);
    baton_wait(actor, (wish){this_world->now, RONDO_NEVER, .deaf = true}, -1);
  }
  if (!actor->launcher) delay_review(scheduler_next_deadline(self));
  poll_until(self, waits);
  clock_update(loop);
  return true;
}
