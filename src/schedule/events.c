/* Choosing among the events of a poll.
 *
 * Events stay in the list `held` from when they are gathered until they are chosen, which may be
 * turns later. To choose, the scheduler asks the ones that could come next, oldest first, and each
 * either goes or waits. How often it waits is the value of its choice. If all wait, the loop goes
 * on to its immediates or timers, or another actor runs. Where none of that is possible, the last
 * one must go. */
#include <assert.h>
#include <stdlib.h>

#include "loop/clock.h"
#include "loop/wakeup.h"
#include "schedule/delay.h"
#include "schedule/requests.h"
#include "schedule/scheduler.h"
#include "schedule/virtual_clock.h"

enum {
  EVENT_NS = 4000,
  /* Past its time, an event waits only for others that are there, and only for this long. */
  GRACE_NS = 2000000,
  /* Each choice looks at so many, so that a poll with thousands does not take quadratic time. */
  MAX_CANDIDATES = 128,
};

void event_hold(scheduler *self, held_event *event, rondo_choice_type type, uint32_t key) {
  assert(choice_kinds[type].shown.form == RONDO_FORM_WAIT);
  event->type = (uint8_t)type;
  event->key = key;
  event->waited_at = event->waits = 0;
  event->hold_until = this_world->now + this_world->schedule.max_delay;
  event->gathered = false;
  list_remove(&event->link);
  list_append(&self->held, &event->link);
}

void event_log(scheduler *self, const held_event *event, unsigned flags) {
  rondo_choice choice = choice_about(self, event, event->type, event->key);
  rondo_time delay = this_world->now + this_world->schedule.max_delay - event->hold_until;
  choice.value = event->waits;
  choice.amount = (uint32_t)(delay / 1000);
  choice.flags = (uint8_t)(event->flags | flags);
  if (scheduler_chooses(self)) world_log(choice);
}

void event_wait(scheduler *self, held_event *event) {
  if (!event->waits++) event_log(self, event, RONDO_CHOICE_WAITS);
}

rondo_time events_hold_until(const scheduler *self) {
  rondo_time earliest = RONDO_NEVER;
  LIST_EACH (node, &self->held) {
    const held_event *each = CONTAINER_OF(node, held_event, link);
    if (each->hold_until < earliest) earliest = each->hold_until;
  }
  return earliest;
}

/* All the wake-ups that other actors have sent are one event. */
static void wakeups_hold(scheduler *self) {
  rondo_loop *loop = self->loop;
  bool from_actor = loop->poller.wakeups_due && wakeups_are_held(loop);
  if (from_actor && !list_linked(&self->wakeups.link)) {
    scheduler_begin(self, &self->wakeups, KEY_WAKEUP, RONDO_KIND_WAKEUP);
    event_hold(self, &self->wakeups, RONDO_CHOICE_WAKEUP, self->wakeups.source.key);
  }
  /* Work that an engine gives its own threads takes one turn for each of its stages, however long
   * it really takes. */
  self->expects_helper &= loop->poller.wakeups_due && !from_actor;
  if (self->expects_helper) this_world->expects_activity = true;
}

bool events_hold(rondo_loop *loop) {
  scheduler *self = loop->scheduler;
  poll_state *poll = &self->poll;
  timers_settle(&loop->timers, clock_update(loop));
  descriptors_hold(self);
  jobs_hold(self);
  wakeups_hold(self);
  children_hold(self);
  LIST_EACH (node, &self->held) CONTAINER_OF(node, held_event, link)->gathered = true;
  poll->has_other_work = !poll->may_wait || timers_next(&loop->timers) <= loop->now;
  jobs_keep_fresh_back(self);
  poll->left_descriptors = loop->poller.ready_count;
  poll->has_other_work |= poll->left_descriptors || self->expects_helper;
  poll->stage = STAGE_FIRST_DESCRIPTORS;
  return poll->left_descriptors || loop->poller.wakeups_due || results_waiting(&loop->results) ||
         !list_empty(&self->held);
}

static poll_stage stage_after(const held_event *event, poll_stage now) {
  poll_stage own = choice_kinds[event->type].stage;
  bool stays =
      own == STAGE_ANY || (own == STAGE_LAST_DESCRIPTORS && now == STAGE_FIRST_DESCRIPTORS);
  return stays ? now : own;
}

static bool is_of_job(const held_event *event) {
  return event->type <= RONDO_CHOICE_RESULT || event->type == RONDO_CHOICE_STEP;
}

static bool may_go(const scheduler *self, const held_event *event) {
  if (is_of_job(event)) return job_may_go(self, event);
  if (event->type == RONDO_CHOICE_EXIT) return child_may_go(self, event);
  return event->type != RONDO_CHOICE_READY || descriptor_may_go(self, event);
}

typedef struct candidates {
  held_event *events[MAX_CANDIDATES];
  size_t count;
  bool more_next_turn; /* an event that cannot be part of this poll is there, or may come */
  bool is_busy;        /* if they all wait, the loop goes on to something other than a timer */
  priority awaited;    /* the greatest of an answer that is sure to come */
} candidates;

static void find_candidates(const scheduler *self, candidates *found) {
  found->count = 0;
  found->more_next_turn = !list_empty(&self->descriptors);
  LIST_EACH (node, &self->held) {
    held_event *each = CONTAINER_OF(node, held_event, link);
    if (!each->gathered || stage_after(each, self->poll.stage) < self->poll.stage)
      found->more_next_turn = true;
    else if (may_go(self, each))
      found->events[found->count++] = each;
    if (found->count == MAX_CANDIDATES) break;
  }
  found->awaited = answers_priority(self);
  found->is_busy = self->poll.called_back || self->poll.has_other_work;
}

/* Whether something else would happen if all the candidates waited. */
static bool all_may_wait(const scheduler *self, const candidates *found) {
  if (self->poll.must_deliver) return false;
  if (self->poll.called_back && found->more_next_turn) return true;
  rondo_time until = events_hold_until(self);
  if (!scheduler_chooses(self) || delay_limit(until) <= this_world->now) return false;
  return self->answers.awaited || self->poll.has_other_work || poll_has_work_at_hand(self->loop) ||
         actor_has_company() || delay_is_possible(waiting_next_deadline(self), until);
}

static priority priority_of(const held_event *event) {
  return priority_of_event(event->source.priority, event->type);
}

static bool wants_to_wait(const candidates *found, size_t index, bool all_may) {
  const held_event *event = found->events[index];
  uint32_t decided = 0;
  if (choice_decided(event->key, &decided)) return event->waits < decided;
  for (size_t i = index + 1; i < found->count; i++)
    if (priority_of(found->events[i]) > priority_of(event)) return true;
  if (all_may && found->awaited > priority_of(event)) return true;
  if (all_may && found->is_busy && event->is_answer && priority_answers_yield()) return true;
  return all_may && priority_yields(event->key, event->source.priority, event->waits);
}

/* The event that goes, or NULL. Waiting counts once for each step that the world has taken, since
 * the number of polls between two steps varies from run to run. */
static held_event *pick(scheduler *self) {
  candidates found;
  find_candidates(self, &found);
  bool all_may = found.count && all_may_wait(self, &found);
  for (size_t i = 0; i < found.count; i++) {
    held_event *each = found.events[i];
    if (all_may && each->waited_at == this_world->steps + 1) continue;
    bool may =
        (all_may || i + 1 < found.count) && (this_world->now < each->hold_until + GRACE_NS ||
                                             this_world->now < delay_limit(each->hold_until));
    if (!may || !scheduler_chooses(self) || !wants_to_wait(&found, i, all_may)) {
      event_log(self, each, may ? RONDO_CHOICE_HAS_NEXT : 0);
      return each;
    }
    event_wait(self, each);
    each->waited_at = this_world->steps + 1;
  }
  assert(all_may || !found.count);
  return NULL;
}

static void release(scheduler *self, held_event *event, poll_event *next) {
  self->poll.stage = stage_after(event, self->poll.stage);
  self->poll.must_deliver = false;
  self->idle_polls = 0;
  list_remove(&event->link);
  this_world->events++;
  clock_take_step(EVENT_NS);
  clock_update(self->loop);
  *next = (poll_event){.held = event};
  if (event->type != RONDO_CHOICE_WAKEUP) scheduler_enter(self, &event->source);
  if (is_of_job(event)) {
    job_release(self, event, next);
  } else if (event->type == RONDO_CHOICE_READY) {
    descriptor_release(self, event, next);
  } else if (event->type == RONDO_CHOICE_REQUEST) {
    request_release(self, event);
  } else if (event->type == RONDO_CHOICE_EXIT) {
    child_release(event, next);
  } else {
    next->type = POLL_WAKEUPS;
    wakeups_release(self->loop);
  }
  self->poll.called_back |= next->type != POLL_NOTHING;
}

bool events_choose(rondo_loop *loop, poll_event *event) {
  scheduler *self = loop->scheduler;
  /* The event before was the source of its callbacks, and so had to stay until now. */
  if (event->held) scheduler_enter(self, NULL);
  if (event->type == POLL_DESCRIPTOR) descriptor_delivered(self, event->held, event->events);
  if (event->type == POLL_RESULT || event->type == POLL_TASK) free(event->held);

  held_event *chosen = pick(self);
  if (chosen) {
    release(self, chosen, event);
  } else if (self->poll.left_descriptors) {
    world_mark(RONDO_WORLD_STRANGERS);
    this_world->steps += !this_actor->launcher;
  }
  return chosen;
}
