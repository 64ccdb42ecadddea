#include "schedule/admission.h"

#include <stdlib.h>

#include "schedule/census.h"
#include "schedule/hash.h"
#include "schedule/strategy.h"

/* A little less than Node takes on a fast machine. */
#define ENGINE_PROCESS_START (20 * RONDO_MILLISECOND)
#define ENGINE_THREAD_START (10 * RONDO_MILLISECOND)

enum { MAX_ANCESTORS = 32, LATE_STEPS = 8, THREAD_SALT = 0x7468, HALF_OF_IDS = 16384 };

void admission_note_child(actor *parent, int pid, uint32_t place) {
  this_world->spawns[this_world->spawn_count++ % MAX_SPAWNS] =
      (spawn){.pid = pid, .key = mix(parent->key, ++parent->spawns), .place = place};
  this_world->unsettled = true;
}

/* A shell may lie between an actor and the one that started it. */
static spawn *spawn_of(int pid) {
  for (int i = 0; i < MAX_ANCESTORS && pid > 1; i++, pid = thread_inspect(pid, pid).parent)
    for (uint32_t back = 1; back <= this_world->spawn_count && back <= MAX_SPAWNS; back++) {
      spawn *each = &this_world->spawns[(this_world->spawn_count - back) % MAX_SPAWNS];
      if (each->pid == pid) return each;
    }
  return &this_world->spawns[0];
}

static actor *eldest_sibling(const actor *newcomer) {
  actor *eldest = NULL;
  EACH_ACTOR (each)
    if (each->state >= ACTOR_WAITING && each->arrival && each->pid == newcomer->pid &&
        (!eldest || each->arrival < eldest->arrival))
      eldest = each;
  return eldest;
}

static bool has_rivals(void) {
  EACH_ACTOR (each)
    if (each->state >= ACTOR_WAITING && !each->launcher) return true;
  return false;
}

/* Of those that start late together, the last comes first. */
static rondo_time choose_lateness(const actor *newcomer, uint32_t ordinal, uint32_t place) {
  rondo_time most = this_world->schedule.max_delay;
  rondo_time delay = most - ordinal % LATE_STEPS * most / LATE_STEPS;
  rondo_choice choice = {.key = newcomer->key,
                         .type = RONDO_CHOICE_ENTRY,
                         .kind = RONDO_KIND_PROCESS,
                         .place = place,
                         .amount = (uint32_t)(delay / 1000),
                         .actor = newcomer->key};
  return strategy_flip(choice, false) ? delay : 0;
}

static void admit(actor *newcomer) {
  actor *sibling = eldest_sibling(newcomer);
  spawn *origin = sibling ? NULL : spawn_of(newcomer->pid);
  uint32_t ordinal = sibling ? sibling->threads++ : origin->actors++;
  newcomer->key = mix(sibling ? sibling->key ^ THREAD_SALT : origin->key, ordinal);
  rondo_time start = this_world->now;
  if (has_rivals()) {
    world_mark(RONDO_WORLD_SEVERAL);
    if (newcomer->engine) start += sibling ? ENGINE_THREAD_START : ENGINE_PROCESS_START;
    if (origin) ordinal += (uint32_t)(origin - this_world->spawns);
    start += choose_lateness(newcomer, ordinal, origin ? origin->place : 0);
  }
  if (newcomer->engine)
    start = (start + RONDO_MILLISECOND - 1) / RONDO_MILLISECOND * RONDO_MILLISECOND;
  newcomer->arrival = ++this_world->arrivals;
  newcomer->last_turn = ++this_world->turns;
  newcomer->wish = (wish){.deadline = start, .limit = RONDO_NEVER, .deaf = true};
  newcomer->state = ACTOR_WAITING;
}

/* Ids wrap around, at 32,768 at the least. */
static bool was_made_before(const actor *one, const actor *other) {
  int distance = other->tid - one->tid;
  return abs(distance) < HALF_OF_IDS ? distance > 0 : distance < 0;
}

/* In the order in which the kernel made them, not that in which they got here. */
void admit_newcomers(void) {
  for (;;) {
    actor *first = NULL;
    EACH_ACTOR (each)
      if (each->state == ACTOR_JOINING && (!first || was_made_before(each, first))) first = each;
    if (!first) return;
    admit(first);
  }
}
