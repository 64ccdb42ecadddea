#include "schedule/baton.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/monotonic.h"
#include "schedule/census.h"
#include "schedule/director.h"

/* The world's `holder` is 0, or an actor's index plus 1. While that one directs, it is negative,
 * and the baton can be taken only from its corpse. */
static int number_of(const actor *self) { return (int)(self - this_world->actors) + 1; }

enum { FIRST_WATCH_NS = 1000000, LAST_WATCH_NS = 16000000, LAUNCHER_PATIENCE = 10 };

static _Thread_local actor *this_actor;

actor *actor_self(void) { return this_actor; }

void actor_forget(void) { this_actor = NULL; }

static bool take_from(int holder, const actor *self) {
  return atomic_compare_exchange_strong(&this_world->holder, &holder, -number_of(self));
}

static void hand_to(actor *next, verdict verdict) {
  next->state = ACTOR_RUNNING;
  this_world->turns++;
  this_world->holder = number_of(next);
  next->verdict = verdict;
  if (next != this_actor) syscall(SYS_futex, &next->verdict, FUTEX_WAKE, 1, NULL, NULL, 0);
}

static void direct(actor *self, int fd) {
  verdict verdict = VERDICT_NONE;
  actor *next = director_choose(self, fd, &verdict);
  hand_to(next, verdict);
}

typedef struct watch {
  uint64_t turn;
  bool was_blocked;
  patience patience;
} watch;

static bool holder_is_stuck(const actor *self, const actor *holder, thread_facts facts,
                            watch *watch) {
  if (facts.state == 'R' || facts.state == 'D') {
    watch->was_blocked = false;
    bool hurries = !self->launcher && !holder->launcher && self->state == ACTOR_WAITING;
    bool over = patience_is_over(&watch->patience, facts.cpu,
                                 hurries ? PATIENCE : LAUNCHER_PATIENCE * PATIENCE);
    if (over) this_world->restless = true;
    return over;
  }
  census others = census_take(true);
  bool blocked = !others.busy || patience_is_over(&watch->patience, others.cpu, PATIENCE);
  bool twice = blocked && watch->was_blocked;
  watch->was_blocked = blocked;
  return twice;
}

/* Gives whether this actor has taken the baton. */
static bool watch_holder(actor *self, watch *watch) {
  int number = this_world->holder;
  uint64_t turn = this_world->turns;
  if (!number) return take_from(0, self);
  if (turn != watch->turn) {
    *watch = (struct watch){.turn = turn};
    return false;
  }
  actor *holder = &this_world->actors[(number < 0 ? -number : number) - 1];
  if (holder == self) return false;
  thread_facts facts = thread_inspect(holder->pid, holder->tid);
  if (facts.state && (number < 0 || !holder_is_stuck(self, holder, facts, watch))) return false;
  if (this_world->turns != turn || !take_from(number, self)) return false;
  if (facts.state)
    world_mark(RONDO_WORLD_PARALLEL);
  else
    holder->state = ACTOR_FREE;
  this_world->news++;
  this_world->unsettled = true;
  return true;
}

/* Gives up a deaf wait, unless the baton is on its way. */
static bool withdraw(actor *self) {
  return self->wish.deaf &&
         atomic_compare_exchange_strong(&self->state, &(unsigned){ACTOR_WAITING}, ACTOR_RUNNING);
}

static verdict await_baton(actor *self, int fd) {
  watch watch = {.turn = this_world->turns};
  for (uint64_t pause = FIRST_WATCH_NS;;) {
    verdict verdict = atomic_exchange(&self->verdict, VERDICT_NONE);
    if (verdict == VERDICT_DIRECT) {
      bool directs = take_from(number_of(self), self);
      self->state = self->arrival ? ACTOR_WAITING : ACTOR_JOINING;
      if (directs) direct(self, fd);
    } else if (verdict) {
      return verdict;
    } else {
      struct timespec limit = timespec_of(watch.was_blocked ? FIRST_WATCH_NS : pause);
      long woken = syscall(SYS_futex, &self->verdict, FUTEX_WAIT, VERDICT_NONE, &limit, NULL, 0);
      if (woken < 0 && errno == EINTR && withdraw(self)) return VERDICT_SIGNAL;
      if (woken == 0 || errno != ETIMEDOUT) continue;
      if (pause < LAST_WATCH_NS) pause += pause / 2;
      if (watch_holder(self, &watch)) direct(self, fd);
    }
  }
}

static verdict wait_as(actor *self, actor_state state, int fd) {
  int saved = errno;
  bool directs = take_from(number_of(self), self);
  if (!directs) this_world->news++; /* It has been running without the baton. */
  self->state = state;
  if (state == ACTOR_JOINING) this_world->unsettled = true;
  if (directs || take_from(0, self)) direct(self, fd);
  verdict verdict = await_baton(self, fd);
  errno = saved;
  return verdict;
}

verdict baton_wait(actor *self, wish wish, int fd) {
  self->wish = wish;
  return wait_as(self, ACTOR_WAITING, fd);
}

bool baton_is_due(actor *self) {
  this_world->turns++;
  return this_world->holder != number_of(self) || director_is_due(self);
}

actor *actor_borrow(void) {
  if (this_actor) return this_actor;
  EACH_ACTOR (each)
    if (each->state == ACTOR_RUNNING && each->tid == gettid()) return this_actor = each;
  return NULL;
}

static actor *claim_slot(void) {
  for (unsigned i = 0; i < MAX_ACTORS; i++) {
    actor *each = &this_world->actors[i];
    if (!atomic_compare_exchange_strong(&each->state, &(unsigned){ACTOR_FREE}, ACTOR_CLAIMED))
      continue;
    unsigned limit = this_world->actor_limit;
    while (limit <= i && !atomic_compare_exchange_weak(&this_world->actor_limit, &limit, i + 1))
      continue;
    return each;
  }
  return NULL;
}

static pthread_key_t farewell;

static void leave_at_thread_exit(void *unused) {
  (void)unused;
  actor_leave();
}

static void create_farewell(void) { pthread_key_create(&farewell, leave_at_thread_exit); }

actor *actor_join(bool engine) {
  if (actor_borrow()) return this_actor;
  actor *self = claim_slot();
  if (!self) {
    world_mark(RONDO_WORLD_CROWDED);
    return NULL;
  }
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_farewell);
  pthread_setspecific(farewell, self);
  self->pid = getpid();
  self->tid = gettid();
  self->verdict = VERDICT_NONE;
  self->arrival = self->spawns = self->threads = 0;
  self->wish = (wish){RONDO_NEVER, RONDO_NEVER, false, false};
  self->launcher = false;
  self->engine = engine;
  this_actor = self;
  while (wait_as(self, self->arrival ? ACTOR_WAITING : ACTOR_JOINING, -1) == VERDICT_SIGNAL)
    continue;
  return self;
}

/* The rest of its exit is not waited for here, but by whoever directs next. */
void actor_leave(void) {
  actor *self = this_actor;
  if (!self || !this_world) return;
  bool holds = take_from(number_of(self), self);
  this_actor = NULL;
  this_world->news++;
  this_world->steps += !self->launcher;
  this_world->unsettled = true;
  actor *next = holds ? director_find_deputy(self) : NULL;
  if (next)
    hand_to(next, VERDICT_DIRECT);
  else if (holds)
    this_world->holder = 0;
  self->state = ACTOR_FREE;
}

/* After the pool's, since the jobs that exit waits for are still this actor's doing. */
__attribute__((destructor(101))) static void leave_at_exit(void) { actor_leave(); }

bool actor_has_company(const actor *self) {
  EACH_ACTOR (each)
    if (each != self && each->state >= ACTOR_WAITING && !each->launcher) return true;
  return false;
}
