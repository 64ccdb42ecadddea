/* A loop's entry into the world, and the keys of its operations and choices. */
#include "schedule/scheduler.h"

#include <assert.h>
#include <stdlib.h>

#include "loop/clock.h"
#include "observe/trace_code.h"
#include "os/call_stack.h"
#include "schedule/clock_reads.h"
#include "schedule/delay.h"
#include "schedule/hash.h"
#include "schedule/next_actor.h"
#include "schedule/requests.h"
#include "schedule/virtual_clock.h"

/* An engine shows only its next timer, so a stall passes the others in steps of max_delay / this.
 */
enum { STALL_STEPS = 10 };

static _Thread_local struct {
  scheduler *running; /* the last to have begun a phase, or else the last made */
  unsigned loops;     /* that keep this thread an actor */
  uint32_t made;      /* loops, since it became one */
} thread;

/* Node makes loops for its own use too, so one of its loops joins only when it is given a role. */
static bool is_engine(const rondo_loop *loop) { return loop->flags & RONDO_LOOP_AUXILIARY; }

static void name_roots(scheduler *self, uint32_t key) {
  for (uint32_t i = 0; i < ROOTS; i++) self->roots[i] = (source){.key = mix(key, i)};
}

/* Makes the loop this thread's. It keeps the keys that it got from its first thread. */
static void adopt(scheduler *self, const actor *actor) {
  if (!actor) return;
  if (!thread.loops++) thread.made = 0;
  if (!self->actor) name_roots(self, mix(actor->key, thread.made++));
  self->actor = actor;
  if (self->chooses) thread.running = self;
  backend_keep_to_epoll(&self->loop->poller.backend);
}

scheduler *scheduler_of(rondo_loop *loop) {
  scheduler *self = loop->scheduler;
  if (!self || !this_world) return NULL;
  if (!is_engine(loop) && actor_join(false) != self->actor) adopt(self, this_actor);
  return this_actor && this_actor == self->actor ? self : NULL;
}

scheduler *scheduler_of_thread(void) { return this_actor ? thread.running : NULL; }

static uint32_t next_key(source *parent, unsigned class) {
  assert(class < KEY_CLASSES);
  return mix(parent->key + class, parent->counts[class]++);
}

uint32_t source_next_key(source *parent, rondo_choice_type type) {
  return next_key(parent, KEY_CHOICES + type - RONDO_CHOICE_STALL);
}

static uint32_t place_of_code(void *const *addresses, size_t count) {
  char *text = code_describe(addresses, count, &(size_t){0});
  uint32_t place = text && *text ? world_text(text) : 0;
  free(text);
  return place;
}

/* An engine has said where it is. For a C program, the stack does. */
static uint32_t current_place(const scheduler *self) {
  if (!this_world->flags || is_engine(self->loop)) return self->place;
  void *frames[2 * MAX_FRAMES];
  int count = call_stack(frames, 2 * MAX_FRAMES);
  for (int i = 0; i < count; i++) frames[i] = (char *)frames[i] - 1; /* inside the call */
  return place_of_code(frames, (size_t)count);
}

void scheduler_begin(scheduler *self, held_event *event, key_class class, rondo_kind kind) {
  const source *parent = self->source;
  bool is_root = parent >= self->roots && parent < self->roots + ROOTS;
  uint32_t key = next_key(self->source, class), age = ++self->age;
  *event = (held_event){.source = {.key = key,
                                   .age = age,
                                   .parent = is_root ? 0 : parent->key,
                                   .place = current_place(self),
                                   .priority = priority_of_operation(key, age, parent->priority,
                                                                     self->chain_is_open)},
                        .kind = (uint8_t)kind};
  self->chain_is_open = false;
  list_init(&event->link);
}

void scheduler_inherit(scheduler *self, source *inherited, key_class class) {
  uint32_t key = next_key(&self->roots[ROOT_INHERITED], class), age = ++self->age;
  *inherited = (source){.key = key,
                        .age = age,
                        .place = inherited->place,
                        .priority = priority_of_operation(key, age, 0, false)};
}

void scheduler_enter(scheduler *self, source *source) {
  self->source = source ? source : &self->roots[self->loop->phase];
  self->place = self->source->place;
  self->chain_is_open = false;
}

rondo_choice choice_about(const scheduler *self, const held_event *event, rondo_choice_type type,
                          uint32_t key) {
  return (rondo_choice){.key = key,
                        .source = event->source.key,
                        .parent = event->source.parent,
                        .age = event->source.age,
                        .place = event->source.place,
                        .type = (uint8_t)type,
                        .kind = event->kind,
                        .action = event->action,
                        .actor = self->actor->key};
}

/* The contrary strategy spends the allowance for delays on held events, if there are any. */
static bool saves_allowance(const scheduler *self, rondo_choice_type type) {
  return type == RONDO_CHOICE_LATE && this_world->schedule.strategy == RONDO_STRATEGY_CONTRARY &&
         (!list_empty(&self->held) || sum_up_waits().holding);
}

uint32_t choose_now(scheduler *self, rondo_choice_type type, rondo_time length) {
  const choice_kind *kind = &choice_kinds[type];
  assert(type >= RONDO_CHOICE_STALL && (kind->most || kind->stalls));
  if (!scheduler_chooses(self) || !format_from(kind->since)) return 0;
  if (kind->stalls && length > delay_longest_stall()) return 0;
  rondo_choice choice = {.key = source_next_key(self->source, type),
                         .type = (uint8_t)type,
                         .place = current_place(self),
                         .flags = RONDO_CHOICE_HAS_NEXT,
                         .actor = self->actor->key};
  rondo_time step = kind->most ? 0 : this_world->schedule.max_delay / STALL_STEPS;
  if (!saves_allowance(self, type) || choice_decided(choice.key, &choice.value))
    choice_make(&choice,
                step ? 1 + (uint32_t)((delay_longest_stall() - length) / step) : kind->most);
  if (choice.value) length += (choice.value - 1) * step;
  choice.amount = (uint32_t)(length / 1000);
  world_log(choice);
  if (choice.value && kind->stalls) delay_stall(length);
  return choice.value;
}

static void note_running(scheduler *self) {
  if (!self->chooses) return;
  thread.running = self;
  this_world->loops += !self->counted;
  self->counted = true;
}

static void begin_callback(scheduler *self) {
  self->clock_reads = self->ticks = self->file_calls = self->preemption_points = 0;
}

static void on_phase(observer *observer, rondo_loop *loop) {
  scheduler *self = (scheduler *)observer;
  if (!scheduler_of(loop)) return;
  if (self->poll.active) clock_update(loop); /* The callbacks of poll may have moved it. */
  self->poll.active = false;
  note_running(self);
  scheduler_enter(self, NULL);
  begin_callback(self);
  if (loop->phase == RONDO_PHASE_TIMERS) waiting_before_timers(self);
}

static void on_begin(observer *observer, rondo_loop *loop) {
  scheduler *self = (scheduler *)observer;
  if (!scheduler_of(loop)) return;
  clock_note_progress();
  begin_callback(self);
  rondo_kind kind = loop->observers.current.kind;
  /* Node's hooks run in every turn, and would keep the actors looking for ever. */
  if (kind != RONDO_KIND_HOOK) this_world->changes++;
  bool has_note = kind == RONDO_KIND_TIMER || kind == RONDO_KIND_IMMEDIATE;
  if (has_note && !is_engine(loop) && this_world->flags & RONDO_WORLD_NOTES)
    rondo_schedule_place(loop, kind, NULL);
}

/* A new wake-up often means a new thread, which is given it to wake its parent. */
static void on_scheduled(observer *observer, rondo_loop *loop, origin made, rondo_kind kind) {
  (void)observer, (void)made;
  if (kind == RONDO_KIND_WAKEUP && scheduler_of(loop)) this_world->expects_activity = true;
}

static void on_destroy(observer *observer, rondo_loop *loop) {
  scheduler *self = (scheduler *)observer;
  if (this_world && self->actor) requests_flush(self);
  if (thread.running == self) thread.running = NULL;
  list_splice(&self->jobs, &self->descriptors);
  list_splice(&self->jobs, &self->servers);
  list_splice(&self->jobs, &self->children);
  for (list *node = self->jobs.next, *next; node != &self->jobs; node = next) {
    next = node->next;
    free(CONTAINER_OF(node, held_event, peers));
  }
  if (self->actor && self->actor == this_actor && !--thread.loops) actor_leave();
  if (self->owns_world) world_release();
  loop->scheduler = NULL;
  free(self->by_fd);
  free(self);
}

static const observer_ops scheduler_ops = {
    .scheduled = on_scheduled, .begin = on_begin, .phase = on_phase, .destroy = on_destroy};

/* The kernel would send what a process has written before its exit. */
__attribute__((destructor)) static void flush_at_exit(void) {
  if (this_world && scheduler_of_thread()) requests_flush(thread.running);
}

int scheduler_attach(rondo_loop *loop) {
  bool owns_world = loop->flags & RONDO_LOOP_VIRTUAL_TIME;
  if (!this_world && !owns_world) return 0;
  scheduler *self = malloc(sizeof *self);
  int error = !self ? -ENOMEM : owns_world ? world_retain() : 0;
  if (error) {
    free(self);
    return error;
  }
  *self = (scheduler){
      .loop = loop, .chooses = !is_engine(loop), .owns_world = owns_world, .source = self->roots};
  list *lists[] = {&self->held,     &self->jobs,    &self->descriptors,
                   &self->children, &self->servers, &self->wakeups.link};
  for (size_t i = 0; i < sizeof lists / sizeof lists[0]; i++) list_init(lists[i]);
  loop->scheduler = self;
  loop->flags |= RONDO_LOOP_NO_INLINE_FILES; /* Running inline is one of the orders of a job. */
  observer_add(loop, &self->observer, &scheduler_ops);
  /* An engine's further loop is that of a blocking call, such as spawnSync. */
  if (is_engine(loop)) jobs_start_all();
  adopt(self, is_engine(loop) ? this_actor : actor_join(false));
  loop_start_clock(loop);
  return 0;
}

int rondo_schedule_set_role(rondo_loop *loop, rondo_role role) {
  int error = (unsigned)role > RONDO_ROLE_LAUNCHER ? -EINVAL : loop_check(loop);
  if (error || !loop->scheduler || !this_world) return error;
  scheduler *self = loop->scheduler;
  if (!actor_join(is_engine(loop))) return -ENOSPC;
  self->chooses = true;
  if (self->actor != this_actor) adopt(self, this_actor);
  note_running(self); /* The main code may exit before the first turn. */
  this_actor->launcher = role == RONDO_ROLE_LAUNCHER;
  clock_update(loop);
  return 0;
}

void rondo_schedule_set_scope(rondo_loop *loop, uint32_t scope) {
  scheduler *self = scheduler_of(loop);
  if (!self || !format_from(2)) return;
  this_actor->stem = this_actor->scope = scope;
  this_actor->spawns = this_actor->threads = 0;
  self->scopes++;
  name_roots(self, scope);
  scheduler_enter(self, &self->roots[ROOT_SCOPE]);
  begin_callback(self);
  delay_review(RONDO_NEVER);
  clock_reads_enter_scope();
}

void rondo_schedule_expect(void) {
  if (this_world) this_world->expects_activity = true;
  if (scheduler_of_thread()) thread.running->expects_helper = true;
}

unsigned rondo_schedule_flags(rondo_loop *loop) {
  scheduler *self = loop ? scheduler_of(loop) : NULL;
  return self && scheduler_chooses(self) ? this_world->flags : 0;
}

void rondo_schedule_place(rondo_loop *loop, rondo_kind kind, const char *place) {
  if (!rondo_schedule_flags(loop)) return;
  scheduler *self = loop->scheduler;
  void *code = (void *)loop->observers.current.code;
  self->place = !place ? place_of_code(&code, 1) : *place ? world_text(place) : 0;
  self->writes_here = kind == RONDO_KIND_TCP;
  if (kind != RONDO_KIND_TIMER && kind != RONDO_KIND_IMMEDIATE) return;
  world_log((rondo_choice){.type = RONDO_CHOICE_NOTE,
                           .kind = (uint8_t)kind,
                           .place = self->place,
                           .actor = self->actor->key});
}
