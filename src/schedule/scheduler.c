/* A loop's entry into the world, the keys of its operations, and the choices about its clock. */
#include "schedule/scheduler.h"

#include <stdlib.h>

#include "io/signal_waiter.h"
#include "loop/clock.h"
#include "observe/trace_code.h"
#include "os/call_stack.h"
#include "schedule/delay.h"
#include "schedule/director.h"
#include "schedule/hash.h"
#include "schedule/virtual_clock.h"

/* Of the reads of the clock in one callback, only so many may find it in a new millisecond.
 */
enum { MAX_TICK_READS = 4 };
enum { STALL_STEPS = 10 };

static _Thread_local struct {
  scheduler *running; /* the last to have begun a phase, or else the last made */
  unsigned loops;     /* that keep this thread an actor */
  uint32_t made;
} thread;

static scheduler *scheduler_in(observer *self) { return CONTAINER_OF(self, scheduler, observer); }

static void name_phases(scheduler *self) {
  for (uint32_t phase = 0; phase <= RONDO_PHASE_CLOSE; phase++)
    self->phases[phase] = (source){.key = mix(self->key, phase)};
}

static void adopt(scheduler *self, const actor *actor) {
  if (!actor) return;
  if (!thread.loops++) thread.made = 0;
  if (!self->actor) {
    self->key = mix(actor->key, thread.made++);
    name_phases(self);
  }
  self->actor = actor;
  if (self->chooses) thread.running = self;
  backend_keep_to_epoll(&self->loop->poller.backend);
}

static bool is_engine(const rondo_loop *loop) { return loop->flags & RONDO_LOOP_AUXILIARY; }

scheduler *scheduler_of(rondo_loop *loop) {
  scheduler *self = loop->scheduler;
  if (!self || !this_world) return NULL;
  const actor *actor = actor_self();
  if (!actor && !is_engine(loop)) actor = actor_join(false);
  if (actor && actor != self->actor && !is_engine(loop)) adopt(self, actor);
  return actor && actor == self->actor ? self : NULL;
}

uint32_t scheduler_next_key(scheduler *self, key_class class) {
  return mix(self->source->key + class, self->source->counts[class]++);
}

static uint32_t scheduler_place(scheduler *self) {
  if (!this_world->flags || is_engine(self->loop)) return self->place;
  void *frames[2 * MAX_FRAMES];
  int count = call_stack(frames, 2 * MAX_FRAMES);
  for (int i = 0; i < count; i++) frames[i] = (char *)frames[i] - 1; /* inside the call */
  char *text = code_describe(frames, (size_t)count, &(size_t){0});
  uint32_t place = text ? world_text(text) : 0;
  free(text);
  return place;
}

void scheduler_begin(scheduler *self, offer *offer, key_class class, rondo_kind kind) {
  const source *parent = self->source;
  bool is_phase = parent >= self->phases && parent <= &self->phases[RONDO_PHASE_CLOSE];
  uint32_t key = scheduler_next_key(self, class);
  self->age++;
  bool continues = self->chain_is_open;
  self->chain_is_open = false;
  *offer = (struct offer){
      .source = {.key = key,
                 .age = self->age,
                 .parent = is_phase ? 0 : parent->key,
                 .place = scheduler_place(self),
                 .priority = strategy_priority(key, self->age, parent->priority, continues)},
      .kind = (uint8_t)kind};
  list_init(&offer->link);
}

void scheduler_enter(scheduler *self, source *source) {
  self->source = source ? source : &self->phases[self->loop->phase];
  self->place = self->source->place;
  self->chain_is_open = false;
}

bool scheduler_flip(scheduler *self, uint32_t key, rondo_choice_type type, rondo_time amount) {
  return scheduler_chooses(self) &&
         strategy_flip(
             (rondo_choice){.key = key,
                            .type = (uint8_t)type,
                            .place = scheduler_place(self),
                            .amount = (uint32_t)(amount / 1000),
                            .actor = self->actor->key},
             type == RONDO_CHOICE_LATE && (!list_empty(&self->offers) || director_holds_events()));
}

rondo_time scheduler_next_deadline(const scheduler *self) {
  rondo_time own = timers_next(&self->loop->timers), others = director_next_deadline();
  return own < others ? own : others;
}

/* With nothing at hand, the same orders come from events that wait; but a signal or a change of a
 * file cannot. */
static void maybe_stall(scheduler *self) {
  rondo_time deadline = timers_next(&self->loop->timers), now = this_world->now;
  if (deadline <= now || deadline - now > delay_longest_stall()) return;
  bool may_hear =
      signal_waiters_are_behind(self->loop) || self->loop->services[SERVICE_FILE_WATCHES].state;
  if (!poll_has_work_at_hand(self->loop) && !may_hear) return;
  if (!scheduler_chooses(self)) return;
  /* An engine shows only its next timer, so the others are passed in steps. */
  rondo_time least = deadline - now, step = this_world->schedule.max_delay / STALL_STEPS;
  rondo_choice stall = {.key = scheduler_next_key(self, KEY_STALL),
                        .type = RONDO_CHOICE_STALL,
                        .place = scheduler_place(self),
                        .actor = self->actor->key};
  strategy_count(&stall, 1 + (uint32_t)((delay_longest_stall() - least) / step));
  rondo_time length = stall.value ? least + (stall.value - 1) * step : 0;
  stall.amount = (uint32_t)(length / 1000);
  world_log(stall);
  delay_stall(length);
}

static void count_loop(scheduler *self) {
  if (!self->ran && self->chooses) this_world->loops++;
  self->ran |= self->chooses;
}

static void on_phase(observer *observer, rondo_loop *loop) {
  scheduler *self = scheduler_in(observer);
  if (!scheduler_of(loop)) return;
  if (self->chooses) thread.running = self;
  count_loop(self);
  scheduler_enter(self, NULL);
  self->clock_reads = self->ticks = self->file_calls = 0;
  if (loop->phase == RONDO_PHASE_TIMERS) maybe_stall(self);
}

static void on_begin(observer *observer, rondo_loop *loop) {
  scheduler *self = scheduler_in(observer);
  if (!scheduler_of(loop)) return;
  clock_note_progress();
  self->clock_reads = self->ticks = self->file_calls = 0;
  rondo_kind kind = loop->observers.current.kind;
  /* Node's hooks run in every turn, and would keep the actors looking for ever. */
  if (kind != RONDO_KIND_HOOK) this_world->news++;
  bool has_note = kind == RONDO_KIND_TIMER || kind == RONDO_KIND_IMMEDIATE;
  if (has_note && !is_engine(loop) && this_world->flags & RONDO_WORLD_NOTES)
    rondo_schedule_place(loop, kind, NULL);
}

/* A new thread is usually given a way to wake its parent. */
static void on_scheduled(observer *observer, rondo_loop *loop, origin made, rondo_kind kind) {
  (void)observer, (void)made;
  if (kind == RONDO_KIND_WAKEUP && scheduler_of(loop)) schedule_expect_stir();
}

/* Node reads the clock several times for each timer that it runs, to no effect that a late wake-up
 * does not have too. */
static void maybe_tick(scheduler *self) {
  if (self->loop->phase == RONDO_PHASE_TIMERS || self->ticks) return;
  if (!self->clock_reads++ || self->clock_reads > MAX_TICK_READS) return;
  rondo_time rest = RONDO_MILLISECOND - this_world->now % RONDO_MILLISECOND;
  if (rest > delay_longest_stall()) return;
  if (!scheduler_flip(self, scheduler_next_key(self, KEY_TICK), RONDO_CHOICE_TICK, rest)) return;
  self->ticks++;
  delay_stall(rest);
}

void schedule_before_update(rondo_loop *loop) {
  scheduler *self = scheduler_of(loop);
  if (self && is_engine(loop) && loop->now) maybe_tick(self);
}

scheduler *scheduler_of_thread(void) { return actor_self() ? thread.running : NULL; }

void scheduler_before_reading_clock(void) {
  if (scheduler_of_thread()) maybe_tick(thread.running);
}

void scheduler_before_blocking(void) {
  if (scheduler_of_thread()) jobs_start_all(thread.running);
}

void schedule_before_exit(void) { scheduler_before_blocking(); }

bool schedule_holds_wakeup(const rondo_loop *loop) {
  const actor *sender = actor_self(), *receiver = loop->scheduler ? loop->scheduler->actor : NULL;
  return sender && receiver && sender != receiver;
}

static void on_destroy(observer *observer, rondo_loop *loop) {
  scheduler *self = scheduler_in(observer);
  if (thread.running == self) thread.running = NULL;
  jobs_destroy(self);
  channels_destroy(self);
  children_destroy(self);
  if (self->actor && self->actor == actor_self() && !--thread.loops) actor_leave();
  if (self->owns_world) world_release();
  loop->scheduler = NULL;
  free(self);
}

static const observer_ops scheduler_ops = {
    .scheduled = on_scheduled, .begin = on_begin, .phase = on_phase, .destroy = on_destroy};

int schedule_attach(rondo_loop *loop) {
  bool owns_world = loop->flags & RONDO_LOOP_VIRTUAL_TIME;
  scheduler *self = calloc(1, sizeof *self);
  int error = !self ? -ENOMEM : owns_world ? world_retain() : 0;
  if (error) {
    free(self);
    return error;
  }
  *self = (scheduler){.loop = loop, .chooses = !is_engine(loop), .owns_world = owns_world};
  list *lists[] = {&self->offers, &self->jobs, &self->all_channels, &self->children,
                   &self->wakeups.link};
  for (size_t i = 0; i < sizeof lists / sizeof lists[0]; i++) list_init(lists[i]);
  self->source = self->phases;
  loop->scheduler = self;
  observer_add(loop, &self->observer, &scheduler_ops);
  /* The loop of a blocking call, such as spawnSync's, waits on the world's clock too. */
  if (is_engine(loop) && actor_self()) scheduler_before_blocking();
  adopt(self, is_engine(loop) ? actor_self() : actor_join(false));
  return 0;
}

int rondo_schedule_set_role(rondo_loop *loop, rondo_role role) {
  int error = (unsigned)role > RONDO_ROLE_LAUNCHER ? -EINVAL : loop_check(loop);
  if (error || !scheduled(loop)) return error;
  scheduler *self = loop->scheduler;
  actor *actor = actor_join(is_engine(loop));
  if (!actor) return -ENOSPC;
  self->chooses = true;
  if (self->actor != actor) adopt(self, actor);
  thread.running = self;
  count_loop(self); /* The main code may exit before the first turn. */
  actor->launcher = role == RONDO_ROLE_LAUNCHER;
  clock_update(loop);
  return 0;
}

void rondo_schedule_expect(void) {
  schedule_expect_stir();
  if (scheduler_of_thread()) thread.running->expects_helper = true;
}

unsigned rondo_schedule_flags(rondo_loop *loop) {
  scheduler *self = loop ? scheduler_of(loop) : NULL;
  return self && scheduler_chooses(self) ? this_world->flags : 0;
}

void rondo_schedule_place(rondo_loop *loop, rondo_kind kind, const char *place) {
  if (!rondo_schedule_flags(loop)) return;
  scheduler *self = loop->scheduler;
  char *code = NULL;
  if (!place)
    place = code = code_describe(&(void *){(void *)loop->observers.current.code}, 1, &(size_t){0});
  self->place = place && *place ? world_text(place) : 0;
  free(code);
  if (kind != RONDO_KIND_TIMER && kind != RONDO_KIND_IMMEDIATE) return;
  world_log((rondo_choice){.type = RONDO_CHOICE_NOTE,
                           .kind = (uint8_t)kind,
                           .place = self->place,
                           .actor = self->actor->key});
}
