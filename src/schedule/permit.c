/* No process manages the permit. The world's `holder` says who has it:
 *
 *    0   nobody; whoever comes next takes it
 *    n   actor n - 1, which runs the program
 *   -n   actor n - 1, which has stopped and is picking the next (next_actor.c)
 *
 * It changes by compare-and-swap to the negative form, and from that only by the picker's store.
 * The picker then writes the next actor's `wake`, and wakes that futex.
 *
 * The holder may die or block at any moment. So each waiter wakes now and then, and looks at the
 * holder in /proc if `turns` has stood still. A picker's permit is taken only if it has died. */
#include "schedule/permit.h"

#include <assert.h>
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/monotonic.h"
#include "schedule/next_actor.h"
#include "schedule/thread_scan.h"

/* A launcher, or an actor that only waits to join, gives a busy holder so many times as long. */
enum { FIRST_WATCH_NS = 1000000, LAST_WATCH_NS = 16000000, LAUNCHER_FACTOR = 10 };

_Thread_local actor *this_actor;

static int number_of(const actor *one) { return (int)(one - this_world->actors) + 1; }

/* Makes this actor the picker, if `holder` is still right. */
static bool take_from(int holder) {
  return atomic_compare_exchange_strong(&this_world->holder, &holder, -number_of(this_actor));
}

static void hand_to(actor *next, wake_reason reason) {
  assert(this_world->holder < 0 && reason != WAKE_NONE);
  next->state = ACTOR_RUNNING;
  this_world->turns++;
  this_world->holder = number_of(next);
  next->wake = reason;
  if (next != this_actor) syscall(SYS_futex, &next->wake, FUTEX_WAKE, 1, NULL, NULL, 0);
}

static void pass_on(int fd) {
  assert(this_world->holder == -number_of(this_actor));
  wake_reason reason = WAKE_NONE;
  actor *next = next_actor_pick(fd, &reason);
  hand_to(next, reason);
}

/* What a waiter has seen of the holder since `turns` last moved. */
typedef struct holder_watch {
  uint64_t turn;
  bool was_blocked;
  busy_meter busy;
} holder_watch;

/* It is stuck if it has spun for long, or if twice in a row it was blocked while no thread that
 * might release it was at work. */
static bool holder_is_stuck(const actor *holder, thread_facts facts, holder_watch *watch) {
  if (holder->awaits_server) return watch->was_blocked = false;
  if (facts.state == 'R' || facts.state == 'D') {
    watch->was_blocked = false;
    bool hurries = !this_actor->launcher && !holder->launcher && this_actor->state == ACTOR_WAITING;
    bool over = busy_for(&watch->busy, facts.cpu, (hurries ? 1 : LAUNCHER_FACTOR) * BUSY_LIMIT);
    if (over) this_world->stays_busy = true;
    return over;
  }
  thread_scan others = scan_world(true);
  bool blocked = !others.busy || busy_for(&watch->busy, others.cpu, BUSY_LIMIT);
  bool twice = blocked && watch->was_blocked;
  watch->was_blocked = blocked;
  return twice;
}

/* Gives whether this actor has taken the permit. */
static bool watch_holder(holder_watch *watch) {
  int number = this_world->holder;
  uint64_t turn = this_world->turns;
  if (!number) return take_from(0);
  if (turn != watch->turn) {
    *watch = (holder_watch){.turn = turn};
    return false;
  }
  actor *holder = &this_world->actors[(number < 0 ? -number : number) - 1];
  if (holder == this_actor) return false;
  thread_facts facts = thread_inspect(holder->pid, holder->tid);
  if (facts.state && (number < 0 || !holder_is_stuck(holder, facts, watch))) return false;
  if (this_world->turns != turn || !take_from(number)) return false;
  if (facts.state)
    world_mark(RONDO_WORLD_PARALLEL);
  else
    holder->state = ACTOR_FREE;
  this_world->changes++;
  this_world->expects_activity = true;
  return true;
}

/* Gives up a sleep, unless the permit is on its way. */
static bool end_sleep(actor *self) {
  return self->wait.sleeps &&
         atomic_compare_exchange_strong(&self->state, &(unsigned){ACTOR_WAITING}, ACTOR_RUNNING);
}

/* Says that this actor waits, and picks the next if the permit is its own or nobody's. */
static void stop_running(actor *self, int fd) {
  bool picks = take_from(number_of(self));
  if (!picks) this_world->changes++; /* It has been running without the permit. */
  self->state = self->arrival ? ACTOR_WAITING : ACTOR_JOINING;
  if (!self->arrival) this_world->expects_activity = true;
  if (picks || take_from(0)) pass_on(fd);
}

wake_reason permit_wait(actor_wait wait, int fd) {
  actor *self = this_actor;
  assert(self && (!wait.sleeps || wait.hold_until == RONDO_NEVER));
  int saved = errno;
  self->wait = wait;
  stop_running(self, fd);
  holder_watch watch = {.turn = this_world->turns};
  wake_reason reason = WAKE_NONE;
  for (uint64_t pause = FIRST_WATCH_NS; !reason || reason == WAKE_PICK;) {
    reason = atomic_exchange(&self->wake, WAKE_NONE);
    if (reason == WAKE_PICK) stop_running(self, fd);
    if (reason) continue;
    struct timespec limit = timespec_of(watch.was_blocked ? FIRST_WATCH_NS : pause);
    long woken = syscall(SYS_futex, &self->wake, FUTEX_WAIT, WAKE_NONE, &limit, NULL, 0);
    if (woken < 0 && errno == EINTR && end_sleep(self)) reason = WAKE_SIGNAL;
    if (woken == 0 || errno != ETIMEDOUT) continue;
    if (pause < LAST_WATCH_NS) pause += pause / 2;
    if (watch_holder(&watch)) pass_on(fd);
  }
  errno = saved;
  return reason;
}

bool permit_must_yield(void) {
  this_world->turns++;
  return this_world->holder != number_of(this_actor) || next_actor_is_due();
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
  world_mark(RONDO_WORLD_CROWDED);
  return NULL;
}

static pthread_key_t thread_exit;

static void leave_at_thread_exit(void *unused) {
  (void)unused;
  actor_leave();
}

static void follow_thread_exits(void) { pthread_key_create(&thread_exit, leave_at_thread_exit); }

actor *actor_join(bool engine) {
  if (actor_borrow()) return this_actor;
  actor *self = this_actor = claim_slot();
  if (!self) return NULL;
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, follow_thread_exits);
  pthread_setspecific(thread_exit, self);
  self->pid = getpid();
  self->tid = gettid();
  self->wake = WAKE_NONE;
  self->arrival = self->spawns = self->threads = 0;
  self->launcher = self->awaits_server = false;
  self->engine = engine;
  self->timers = (rondo_engine_timers){0};
  self->reads = (scope_reads){.began = this_world->now};
  /* Its arrival turns this wait into a sleep until its start, which a signal must not end. */
  actor_wait wait = {RONDO_NEVER, RONDO_NEVER, false, false};
  while (permit_wait(wait, -1) == WAKE_SIGNAL) wait = self->wait;
  return self;
}

/* The rest of its exit is not waited for here, but by whoever picks next. */
void actor_leave(void) {
  actor *self = this_actor;
  if (!self || !this_world) return;
  bool holds = take_from(number_of(self));
  this_actor = NULL;
  this_world->changes++;
  this_world->steps += !self->launcher;
  this_world->expects_activity = true;
  /* An actor of another process picks if there is one, since this process may be ending. */
  actor *picker = NULL;
  EACH_ACTOR (each)
    if ((each->state == ACTOR_WAITING || each->state == ACTOR_JOINING) &&
        (!picker || each->pid != self->pid))
      picker = each;
  if (holds && picker) hand_to(picker, WAKE_PICK);
  if (holds && !picker) this_world->holder = 0;
  self->state = ACTOR_FREE;
}

/* After the pool's, since the jobs that exit waits for are still this actor's doing. */
__attribute__((destructor(101))) static void leave_at_exit(void) { actor_leave(); }

bool actor_has_company(void) {
  EACH_ACTOR (each)
    if (each != this_actor && each->state >= ACTOR_WAITING && !each->launcher) return true;
  return false;
}
