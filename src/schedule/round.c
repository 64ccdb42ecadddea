/* Choosing among the events of one poll. They are offered oldest first, and each either goes or
 * waits. If all wait, the loop goes on to its immediates or timers, or another actor runs; where
 * none of that is possible, the last one must go. */
#include "loop/clock.h"
#include "loop/wakeup.h"
#include "schedule/delay.h"
#include "schedule/scheduler.h"
#include "schedule/virtual_clock.h"

enum {
  EVENT_NS = 4000,
  /* Beyond its limit, an event waits only for others that are there, and only for this long. */
  GRACE_NS = 2000000,
  /* Each choice looks at so many, so that a poll with thousands does not take quadratic time. */
  MAX_CANDIDATES = 128,
};

/* libuv runs all results of one poll together, then the wake-ups; descriptors before or after
 * those; and exits last. */
typedef enum stage { FIRST_DESCRIPTORS, RESULTS, WAKEUPS, LAST_DESCRIPTORS, EXITS } stage;

static stage stage_after(const offer *offer, stage now) {
  switch (offer->type) {
    case RONDO_CHOICE_RESULT:
      return RESULTS;
    case RONDO_CHOICE_WAKEUP:
      return WAKEUPS;
    case RONDO_CHOICE_READY:
      return now == FIRST_DESCRIPTORS ? now : LAST_DESCRIPTORS;
    case RONDO_CHOICE_EXIT:
      return EXITS;
    default:
      return now;
  }
}

void offer_add(scheduler *self, offer *offer, rondo_choice_type type, uint32_t key) {
  offer->type = (uint8_t)type;
  offer->key = key;
  offer->waits = 0;
  offer->waited_at = 0;
  offer->limit = this_world->now + this_world->schedule.max_delay;
  offer->ripe = false;
  list_remove(&offer->link);
  list_append(&self->offers, &offer->link);
}

static void log_with(scheduler *self, const offer *offer, uint8_t flags) {
  if (!scheduler_chooses(self)) return;
  rondo_time delay = this_world->now + this_world->schedule.max_delay - offer->limit;
  world_log((rondo_choice){.key = offer->key,
                           .value = offer->waits,
                           .source = offer->source.key,
                           .parent = offer->source.parent,
                           .age = offer->source.age,
                           .place = offer->source.place,
                           .amount = (uint32_t)(delay / 1000),
                           .type = offer->type,
                           .kind = offer->kind,
                           .action = offer->action,
                           .flags = offer->flags | flags,
                           .actor = self->actor->key});
}

void offer_log(scheduler *self, const offer *offer, bool has_next) {
  log_with(self, offer, has_next ? RONDO_CHOICE_HAS_NEXT : 0);
}

void offer_wait(scheduler *self, offer *offer) {
  if (!offer->waits++) log_with(self, offer, RONDO_CHOICE_WAITS);
}

rondo_time offers_limit(const scheduler *self) {
  rondo_time limit = RONDO_NEVER;
  LIST_EACH (node, &self->offers) {
    const offer *each = CONTAINER_OF(node, offer, link);
    if (each->limit < limit) limit = each->limit;
  }
  return limit;
}

typedef struct round {
  offer *candidates[MAX_CANDIDATES];
  size_t count;
  bool more_next_turn; /* an event that cannot be part of this poll is there, or may come */
} round;

static bool is_eligible(const scheduler *self, const offer *offer) {
  if (offer->type == RONDO_CHOICE_READY) return channel_is_eligible(self, offer);
  return offer->type > RONDO_CHOICE_RESULT || job_is_eligible(self, offer);
}

static void find_candidates(const scheduler *self, stage stage, round *round) {
  round->count = 0;
  round->more_next_turn = !list_empty(&self->all_channels);
  LIST_EACH (node, &self->offers) {
    offer *each = CONTAINER_OF(node, offer, link);
    if (!each->ripe || stage_after(each, stage) < stage)
      round->more_next_turn = true;
    else if (is_eligible(self, each))
      round->candidates[round->count++] = each;
    if (round->count == MAX_CANDIDATES) break;
  }
}

static priority standing_of(const offer *offer) {
  return strategy_standing(offer->source.priority, offer->type);
}

static bool wants_to_wait(const round *round, size_t index, bool for_the_loop) {
  const offer *self = round->candidates[index];
  uint32_t decided = 0;
  if (strategy_decided(self->key, &decided)) return self->waits < decided;
  for (size_t i = index + 1; i < round->count; i++)
    if (standing_of(round->candidates[i]) > standing_of(self)) return true;
  return for_the_loop && strategy_waits(self->key, self->source.priority, self->waits);
}

/* `open` says that all may wait. Waiting counts once for each step that the world has taken, since
 * the number of polls between two of them varies. */
static offer *choose(scheduler *self, const round *round, bool open) {
  for (size_t i = 0; i < round->count; i++) {
    offer *each = round->candidates[i];
    if (open && each->waited_at == this_world->steps + 1) continue;
    bool may_wait = (open || i + 1 < round->count) && this_world->now < each->limit + GRACE_NS;
    if (!may_wait || !scheduler_chooses(self) || !wants_to_wait(round, i, open)) {
      offer_log(self, each, may_wait);
      return each;
    }
    offer_wait(self, each);
    each->waited_at = this_world->steps + 1;
  }
  return NULL;
}

static void deliver(scheduler *self, offer *offer) {
  list_remove(&offer->link);
  this_world->news++;
  this_world->events++;
  this_world->stuck = false;
  if (!self->actor->launcher) {
    this_world->steps++;
    clock_pass_until(this_world->now + EVENT_NS);
  }
  clock_update(self->loop);
  if (offer->type == RONDO_CHOICE_READY) {
    channel_deliver(self, offer);
  } else if (offer->type == RONDO_CHOICE_EXIT) {
    child_deliver(self, offer);
  } else if (offer->type == RONDO_CHOICE_WAKEUP) {
    wakeups_release(self->loop);
    wakeups_run(self->loop);
  } else {
    job_deliver(self, offer);
  }
  scheduler_enter(self, NULL);
}

static bool loop_can_go_first(const scheduler *self, bool busy) {
  rondo_time limit = offers_limit(self);
  if (!scheduler_chooses(self) || limit <= this_world->now) return false;
  if (busy || poll_has_work_at_hand(self->loop) || actor_has_company(self->actor)) return true;
  return delay_is_possible(scheduler_next_deadline(self), limit);
}

bool rounds_run(scheduler *self, bool busy, bool forced) {
  bool delivered = false, called_back = false;
  for (stage stage = FIRST_DESCRIPTORS;; delivered = true, forced = false) {
    round round;
    find_candidates(self, stage, &round);
    if (!round.count) return delivered;
    bool open = !forced && ((called_back && round.more_next_turn) || loop_can_go_first(self, busy));
    offer *chosen = choose(self, &round, open);
    if (!chosen) return delivered;
    stage = stage_after(chosen, stage);
    self->loop->metrics.events += chosen->type != RONDO_CHOICE_START;
    bool starts = chosen->type == RONDO_CHOICE_START;
    called_back |= !starts;
    deliver(self, chosen);
    if (starts && !called_back) chosen->ripe = true;
    if (starts) jobs_finish_computing(self);
  }
}
