#include "schedule/director.h"

#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

#include "os/monotonic.h"
#include "schedule/admission.h"
#include "schedule/census.h"
#include "schedule/delay.h"
#include "schedule/virtual_clock.h"

enum {
  SLICE_NS = 200000,      /* of virtual time, for which an actor may keep the others from looking */
  QUICK_LOOKS = 3,        /* at busy threads, before sleeping between looks */
  LOOK_AGAIN_NS = 200000, /* real time, as are the next three */
  SHORT_REST_NS = 200000,
  LONG_REST_NS = 20000000,
  SHORT_GAP_NS = 5000000,
  /* A census takes longer than a timer's callback. After this many in a row that found nothing,
   * with only timers between them, most are skipped. */
  TRUSTED_CENSUSES = 64,
};

static bool is_waiting(const actor *each) { return each->state == ACTOR_WAITING; }

static bool someone_is_away(const actor *self) {
  EACH_ACTOR (each)
    if (each != self && each->state == ACTOR_RUNNING) return true;
  return false;
}

static void bury_the_dead(const actor *self) {
  EACH_ACTOR (each)
    if (each != self && each->state >= ACTOR_JOINING && !thread_inspect(each->pid, each->tid).state)
      each->state = ACTOR_FREE;
}

/* Waits until no other thread of the world has anything to do. Each actor must then look again. */
static void settle(const actor *self) {
  patience patience = {0};
  census found = census_take(false);
  this_world->quiet_censuses = found.busy ? 0 : this_world->quiet_censuses + 1;
  for (unsigned looks = 0; found.busy; looks++, found = census_take(false)) {
    if (this_world->restless || patience_is_over(&patience, found.cpu, PATIENCE)) break;
    if (looks < QUICK_LOOKS)
      sched_yield();
    else
      clock_nanosleep(CLOCK_MONOTONIC, 0, &(struct timespec){0, LOOK_AGAIN_NS}, NULL);
  }
  this_world->restless = found.busy;
  this_world->listening = found.listening;
  this_world->uncertain = found.uncertain;
  this_world->unsettled = false;
  if (found.listening) world_mark(RONDO_WORLD_STRANGERS);
  bury_the_dead(self);
  admit_newcomers();
  this_world->settled_at = ++this_world->news;
}

static bool has_stirred(void) { return this_world->news != this_world->settled_at; }

static bool must_settle(const actor *self) {
  if (this_world->unsettled) return true;
  return has_stirred() && !this_world->restless && (this_world->listening || someone_is_away(self));
}

static bool may_skip_census(void) {
  if (this_world->events_at_census != this_world->events) this_world->quiet_censuses = 0;
  this_world->events_at_census = this_world->events;
  return this_world->quiet_censuses >= TRUSTED_CENSUSES &&
         ++this_world->quiet_censuses % (TRUSTED_CENSUSES * TRUSTED_CENSUSES / 4);
}

static bool may_have_news(const actor *each) {
  return !each->wish.deaf && each->seen != this_world->news;
}

/* The one that has waited longest, of those that have something to do now. */
static actor *find_runnable(void) {
  actor *found = NULL;
  EACH_ACTOR (each) {
    if (!is_waiting(each) || (!may_have_news(each) && each->wish.deadline > this_world->now))
      continue;
    if (!found || each->last_turn < found->last_turn) found = each;
  }
  return found;
}

typedef struct outlook {
  actor *holding;              /* of those that hold events back, the last to have run */
  rondo_time limit;            /* the earliest of theirs */
  rondo_time deadline;         /* of any timer */
  rondo_time program_deadline; /* the same, without launchers */
  bool outside;
} outlook;

static rondo_time earlier(rondo_time one, rondo_time other) { return one < other ? one : other; }

static outlook look_ahead(void) {
  outlook all = {NULL, RONDO_NEVER, RONDO_NEVER, RONDO_NEVER, false};
  bool has_program = false, launcher_outside = false;
  EACH_ACTOR (each) {
    if (!is_waiting(each)) continue;
    const wish *wish = &each->wish;
    all.deadline = earlier(all.deadline, wish->deadline);
    if (each->launcher) {
      launcher_outside |= wish->outside;
      continue;
    }
    has_program = true;
    all.outside |= wish->outside;
    all.program_deadline = earlier(all.program_deadline, wish->deadline);
    all.limit = earlier(all.limit, wish->limit);
    if (wish->limit != RONDO_NEVER && (!all.holding || each->last_turn > all.holding->last_turn))
      all.holding = each;
  }
  all.outside |= launcher_outside && !has_program;
  return all;
}

/* Rests grow longer while nothing happens. */
static void follow_real_time(const outlook *ahead, int fd) {
  if (this_world->steps_at_rest != this_world->steps) this_world->rest = 0;
  this_world->steps_at_rest = this_world->steps;
  this_world->rest = earlier(this_world->rest + this_world->rest / 8 + SHORT_REST_NS, LONG_REST_NS);
  struct timespec limit = timespec_of(earlier(ahead->deadline - this_world->now, this_world->rest));
  rondo_time began = monotonic_now();
  ppoll(&(struct pollfd){fd, POLLIN, 0}, 1, &limit, NULL);
  /* The census and the looks between two rests take time too. */
  if (began - this_world->rested_at < SHORT_GAP_NS) began = this_world->rested_at;
  this_world->rested_at = monotonic_now();
  clock_pass_until(earlier(ahead->deadline, this_world->now + (this_world->rested_at - began)));
  if (ahead->program_deadline != RONDO_NEVER || ahead->outside) world_mark(RONDO_WORLD_REAL_TIME);
  this_world->news++;
}

static void pass_idle_time(const actor *self, const outlook *ahead, int fd) {
  bool open =
      ahead->outside || this_world->uncertain || this_world->restless || someone_is_away(self);
  this_world->stuck = !open && ahead->deadline == RONDO_NEVER;
  if (open || this_world->stuck) {
    follow_real_time(ahead, fd);
    return;
  }
  delay_refill(ahead->deadline - this_world->now);
  clock_pass_until(ahead->deadline);
}

static actor *give(actor *next, verdict *verdict, enum verdict value) {
  *verdict = value;
  next->last_turn = ++this_world->turns;
  next->seen = this_world->news;
  next->began = this_world->now;
  return next;
}

actor *director_choose(actor *self, int fd, verdict *verdict) {
  for (;;) {
    if (must_settle(self)) settle(self);
    actor *next = find_runnable();
    if (next)
      return give(next, verdict,
                  next->wish.deadline <= this_world->now ? VERDICT_TIME : VERDICT_LOOK);
    outlook ahead = look_ahead();
    if (ahead.holding) {
      if (!delay_toward(ahead.program_deadline, ahead.limit))
        return give(ahead.holding, verdict, VERDICT_DELIVER);
    } else if (has_stirred() && !may_skip_census()) {
      settle(self);
    } else {
      pass_idle_time(self, &ahead, fd);
    }
  }
}

bool director_is_due(const actor *self) {
  if (must_settle(self)) return true;
  bool slice_over = this_world->now - self->began >= SLICE_NS;
  EACH_ACTOR (each) {
    if (!is_waiting(each)) continue;
    bool due = each->wish.deadline <= this_world->now;
    if (slice_over ? due || may_have_news(each) : due && !each->launcher) return true;
  }
  return false;
}

rondo_time director_next_deadline(void) { return look_ahead().program_deadline; }

bool director_holds_events(void) { return look_ahead().holding; }

actor *director_find_deputy(const actor *self) {
  actor *found = NULL;
  EACH_ACTOR (each)
    if ((is_waiting(each) || each->state == ACTOR_JOINING) && (!found || each->pid != self->pid))
      found = each;
  return found;
}
