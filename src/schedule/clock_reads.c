/* The choices about what the program's own code reads from the clock. An engine says which reads
 * those are, since its runtime and a test runner make many more.
 *
 * A second can end between two reads only if that was arranged before the first. So a run merely
 * logs each gap between two reads of the date, and the search (src/search/boundary.c) decides for
 * a later run how long after the start of the gap's scope a second ends. */
#include "schedule/clock_reads.h"

#include "schedule/date.h"
#include "schedule/hash.h"
#include "schedule/virtual_clock.h"

enum { SECOND_SALT = 0x736563, GAP_SALT };

static uint32_t milliseconds_since(rondo_time time) {
  return (uint32_t)(this_world->now / RONDO_MILLISECOND - time / RONDO_MILLISECOND);
}

/* They belong to the actor that has set the scope, and its children share them. */
static scope_reads *reads_of(uint32_t scope) {
  EACH_ACTOR (each)
    if (scope && each->state >= ACTOR_WAITING && each->stem == scope) return &each->reads;
  return scope ? &this_actor->reads : &this_world->reads;
}

static bool is_alone_in_a_scope(void) {
  EACH_ACTOR (each)
    if (each != this_actor && each->state >= ACTOR_WAITING && each->scope && !each->launcher)
      return false;
  return true;
}

static void log_boundary(world_state *world, uint32_t scope, rondo_choice_type type,
                         rondo_decision decision) {
  world_log_to(world, scope,
               (rondo_choice){.key = decision.key, .value = decision.value, .type = (uint8_t)type});
}

/* Gives how far the date has to move for the scope's second to end as decided. */
static rondo_time begin_scope(world_state *world, scope_reads *reads, uint32_t scope) {
  *reads = (scope_reads){.began = world->now};
  const rondo_decision *decision = schedule_find(&world->schedule, mix(scope, SECOND_SALT));
  if (!decision || !decision->value || world->date_is_real) return 0;
  reads->second_ends = decision->value;
  reads->entry = world->choice_count;
  log_boundary(world, scope, RONDO_CHOICE_SECOND_END, *decision);
  rondo_time date = world->date_at_start + world->now - world->start;
  rondo_time ends = date - date % RONDO_MILLISECOND + decision->value * RONDO_MILLISECOND;
  return ends <= world->midnight ? world->midnight - ends
                                 : (RONDO_SECOND - ends % RONDO_SECOND) % RONDO_SECOND;
}

static void begin_before_midnight(world_state *world, rondo_choice_type type, uint32_t key) {
  const rondo_decision *decision = schedule_find(&world->schedule, key);
  if (!decision || !decision->value || world->date_is_real) return;
  rondo_time lead = decision->value / 2 * RONDO_SECOND;
  world->midnight = date_midnight_after(world->real_start + RONDO_SECOND + lead,
                                        type == RONDO_CHOICE_YEAR_END, decision->value % 2);
  world->date_at_start = world->midnight - lead;
  log_boundary(world, 0, type, *decision);
}

void clock_reads_begin(world_state *world) {
  if (world->schedule.format < 2) return;
  begin_before_midnight(world, RONDO_CHOICE_DAY_END, DAY_END_KEY);
  begin_before_midnight(world, RONDO_CHOICE_YEAR_END, YEAR_END_KEY);
  world->date_at_start += begin_scope(world, &world->reads, 0);
  world->moments[0].date = world->date_at_start;
}

/* Between two tests nobody measures the date, so it may jump; unless others run beside them. */
void clock_reads_enter_scope(void) {
  /* It begins with a millisecond, so that its timers fall as they do whatever ran before. */
  clock_pass_until((this_world->now + RONDO_MILLISECOND - 1) / RONDO_MILLISECOND *
                   RONDO_MILLISECOND);
  clock_pass_until(this_world->late_until);
  rondo_time shift = begin_scope(this_world, &this_actor->reads, this_actor->scope);
  if (!shift) return;
  if (is_alone_in_a_scope()) {
    file_dates_follow(date_shown() + shift);
    this_world->date_at_start += shift;
  } else {
    rondo_virtual_sleep(shift, false);
    this_actor->reads.began += shift;
  }
}

/* Gives the key of the choice, or 0 if there was none. */
static uint32_t choose_millisecond(scheduler *self) {
  unsigned index = this_world->choice_count;
  choose_now(self, RONDO_CHOICE_MILLISECOND_END,
             RONDO_MILLISECOND - this_world->now % RONDO_MILLISECOND);
  return index < MAX_CHOICES && index < this_world->choice_count ? this_world->choices[index].key
                                                                 : 0;
}

/* The fields are as clock_reads.h says. */
static void log_gap(scheduler *self, scope_reads *reads, uint32_t length, uint32_t tick) {
  uint32_t ends = milliseconds_since(reads->began) - length / 2 + !length;
  uint32_t second = mix(self->actor->scope, SECOND_SALT);
  world_log((rondo_choice){.key = mix(second + GAP_SALT, reads->gaps++),
                           .source = tick,
                           .parent = second,
                           .age = (milliseconds_since(this_world->start) + 1) / 1000 + 1,
                           .place = self->place,
                           .amount = ends,
                           .type = RONDO_CHOICE_SECOND_END,
                           .action = (uint8_t)(length < UINT8_MAX ? length : UINT8_MAX),
                           .actor = self->actor->key});
}

static void before_date_read(scheduler *self, scope_reads *reads) {
  world_mark(RONDO_WORLD_DATE);
  self->date_is_chosen = true;
  rondo_time earlier = reads->date_read_at;
  uint32_t tick = earlier && !milliseconds_since(earlier) ? choose_millisecond(self) : 0;
  uint32_t length = earlier ? milliseconds_since(earlier) : 0;
  if ((length || tick) && !this_world->date_is_real)
    log_gap(self, reads, length, length ? 0 : tick);
  reads->date_read_at = this_world->now;
  if (!reads->second_ends || milliseconds_since(reads->began) < reads->second_ends) return;
  if (reads->entry < MAX_CHOICES) this_world->choices[reads->entry].place = self->place;
  reads->second_ends = 0;
}

/* A timer seems early only if the read before it is late and the one after it is not. */
static void choose_lateness(scheduler *self, scope_reads *reads) {
  bool follows_late_one = reads->was_late;
  bool is_first = !reads->offered_at || milliseconds_since(reads->offered_at);
  if (!follows_late_one && is_first && this_world->now >= this_world->late_until) {
    reads->offered_at = this_world->now;
    if (choose_now(self, RONDO_CHOICE_EARLY_TIMER, 0)) clock_show_late();
  }
  reads->was_late = this_world->now < this_world->late_until;
}

void rondo_schedule_read_clock(rondo_loop *loop, bool is_date) {
  scheduler *self = scheduler_of(loop);
  if (!rondo_schedule_chooses(loop)) return;
  scope_reads *reads = reads_of(self->actor->scope);
  if (is_date) before_date_read(self, reads);
  if (!is_date || !this_world->date_is_real) choose_lateness(self, reads);
}
