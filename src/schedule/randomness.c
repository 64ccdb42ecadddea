/* The random numbers that an engine gives the program.
 *
 * Each run has a seed of its own, so that its ids are not those of a run before it; unless its
 * schedule pins the seed of an earlier run. A number depends on the seed, on the stem of the actor,
 * and on how many were drawn for that stem. So a test gets the same ones in its suite and alone,
 * and no other test, process or retry gets them. */
#include <string.h>

#include "schedule/hash.h"
#include "schedule/scheduler.h"

/* SplitMix64's, which gives each input another output. */
static uint64_t scramble(uint64_t bits) {
  bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
  return bits ^ bits >> 31;
}

void randomness_begin(world_state *world) {
  if (world->schedule.flags & RONDO_SCHEDULE_PINNED)
    memcpy(&world->random_seed, world->schedule.random, sizeof world->random_seed);
  else
    rondo_random_fill(&world->random_seed, sizeof world->random_seed);
}

void rondo_schedule_draw(rondo_loop *loop, bool for_project, void *bytes, size_t size) {
  if (!rondo_schedule_chooses(loop)) return;
  world_mark(RONDO_WORLD_RANDOM);
  uint32_t stream = mix(this_actor->stem, for_project);
  uint64_t draw = (uint64_t)stream << 32 | this_world->draws[stream % DRAW_SLOTS]++;
  uint64_t state = scramble(scramble(draw) ^ this_world->random_seed);
  for (size_t at = 0; at < size; at += sizeof state) {
    uint64_t bits = scramble(state += UINT64_C(0x9e3779b97f4a7c15));
    memcpy((char *)bytes + at, &bits, size - at < sizeof bits ? size - at : sizeof bits);
  }
}

void rondo_schedule_note_draw(rondo_loop *loop) {
  if (!rondo_schedule_chooses(loop) || !(this_world->schedule.flags & RONDO_SCHEDULE_PINNED))
    return;
  world_log((rondo_choice){.value = 1,
                           .place = loop->scheduler->place,
                           .type = RONDO_CHOICE_RANDOM,
                           .actor = this_actor->key});
}

bool rondo_world_pin_random(const rondo_world *world, rondo_schedule *schedule) {
  if (!(world->state->marks & RONDO_WORLD_RANDOM)) return false;
  schedule->flags |= RONDO_SCHEDULE_PINNED;
  memcpy(schedule->random, &world->state->random_seed, sizeof schedule->random);
  return true;
}
