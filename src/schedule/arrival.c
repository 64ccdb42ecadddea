/* A new actor's key comes from the actor that started it, and from how many that has started. So it
 * is the same in every run, whichever process the kernel happens to get going first. */
#include <stdlib.h>

#include "schedule/choice.h"
#include "schedule/hash.h"
#include "schedule/next_actor.h"
#include "schedule/thread_scan.h"

/* A little less than Node takes on a fast machine. */
#define ENGINE_PROCESS_START (20 * RONDO_MILLISECOND)
#define ENGINE_THREAD_START (10 * RONDO_MILLISECOND)

enum { MAX_ANCESTORS = 32, LATE_STEPS = 8, THREAD_SALT = 0x7468, HALF_OF_IDS = 16384 };

void arrival_note_child(int pid, uint32_t place) {
  uint32_t ordinal = ++this_actor->spawns;
  this_world->spawns[this_world->spawn_count++ % MAX_SPAWNS] =
      (spawn){.pid = pid,
              .key = mix(this_actor->stem, ordinal),
              .place = place,
              .scope = this_actor->scope,
              .ordinal = ordinal};
  this_world->expects_activity = true;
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

static actor *first_actor_of_process(const actor *newcomer) {
  actor *first = NULL;
  EACH_ACTOR (each)
    if (each->state >= ACTOR_WAITING && each->arrival && each->pid == newcomer->pid &&
        (!first || each->arrival < first->arrival))
      first = each;
  return first;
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
  choice_make(&choice, 1);
  world_log_in(newcomer->scope, choice);
  return choice.value ? delay : 0;
}

static void admit(actor *newcomer) {
  actor *sibling = first_actor_of_process(newcomer);
  spawn *origin = sibling ? NULL : spawn_of(newcomer->pid);
  uint32_t ordinal = sibling ? sibling->threads++ : origin->actors++;
  newcomer->key = mix(sibling ? sibling->stem ^ THREAD_SALT : origin->key, ordinal);
  newcomer->stem = newcomer->key;
  newcomer->scope = sibling ? sibling->scope : origin->scope;
  rondo_time start = this_world->now;
  bool has_program = false;
  EACH_ACTOR (each) has_program |= each->state >= ACTOR_WAITING && !each->launcher;
  if (has_program) {
    world_mark(RONDO_WORLD_SEVERAL);
    if (newcomer->engine) start += sibling ? ENGINE_THREAD_START : ENGINE_PROCESS_START;
    if (origin)
      ordinal += format_from(2) ? origin->ordinal : (uint32_t)(origin - this_world->spawns);
    start += choose_lateness(newcomer, ordinal, origin ? origin->place : 0);
  }
  if (newcomer->engine)
    start = (start + RONDO_MILLISECOND - 1) / RONDO_MILLISECOND * RONDO_MILLISECOND;
  if (origin) this_world->last_start = start;
  newcomer->arrival = ++this_world->arrivals;
  newcomer->last_turn = ++this_world->turns;
  newcomer->wait = (actor_wait){start, RONDO_NEVER, .sleeps = true};
  newcomer->state = ACTOR_WAITING;
}

/* Ids wrap around, at 32,768 at the least. */
static bool was_made_before(const actor *one, const actor *other) {
  int distance = other->tid - one->tid;
  return abs(distance) < HALF_OF_IDS ? distance > 0 : distance < 0;
}

/* In the order in which the kernel made them, not that in which they got here. */
void arrival_admit_all(void) {
  for (;;) {
    actor *first = NULL;
    EACH_ACTOR (each)
      if (each->state == ACTOR_JOINING && (!first || was_made_before(each, first))) first = each;
    if (!first) return;
    admit(first);
  }
}
