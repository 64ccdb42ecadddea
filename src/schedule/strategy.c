#include "schedule/strategy.h"

#include "schedule/decisions.h"
#include "schedule/hash.h"
#include "schedule/world.h"

enum { RANK_SALT = 0x72616e6b };

/* A random schedule draws its own odds first, so that some are gentle and some are wild. */
typedef enum trait { NEW_PRIORITY = 1, LATENESS, IMPATIENCE, DEFERRAL, SPLITS, CUT, FLIPS } trait;

static uint32_t draw(uint32_t key, uint32_t salt) {
  return mix(mix(this_world->schedule.seed, salt), key);
}

/* True once in 1, 2, 4... or 2^(levels - 1) times. */
static bool chance(uint32_t key, uint32_t trait, unsigned least, unsigned levels) {
  return draw(key, trait) % (least << mix(this_world->schedule.seed, ~trait) % levels) == 0;
}

static rondo_strategy current(void) { return this_world->schedule.strategy; }

bool strategy_decided(uint32_t key, uint32_t *value) {
  const rondo_decision *decision = schedule_find(&this_world->schedule, key);
  if (decision) *value = decision->value;
  return decision;
}

static bool flips(const rondo_choice *choice) {
  switch (current()) {
    case RONDO_STRATEGY_CONTRARY:
      return choice->type != RONDO_CHOICE_EARLY;
    case RONDO_STRATEGY_HASTY:
      return choice->type == RONDO_CHOICE_EARLY || choice->type == RONDO_CHOICE_PAUSE;
    case RONDO_STRATEGY_RANDOM:
      return chance(choice->key, FLIPS + choice->type, 2, 3);
    default:
      return false;
  }
}

bool strategy_flip(rondo_choice choice) {
  if (!strategy_decided(choice.key, &choice.value)) choice.value = flips(&choice);
  choice.flags = choice.value ? 0 : RONDO_CHOICE_HAS_NEXT;
  world_log(choice);
  return choice.value;
}

/* A write that is late, and a read that is early and so stale, are what programs least expect. */
bool strategy_defers(uint32_t key, bool only_reads) {
  if (current() == RONDO_STRATEGY_RANDOM) return chance(key, DEFERRAL, 1, 4);
  if (current() == RONDO_STRATEGY_CONTRARY) return !only_reads;
  return current() == RONDO_STRATEGY_HASTY && only_reads;
}

uint32_t strategy_split(uint32_t key, uint32_t size) {
  uint32_t value = current() == RONDO_STRATEGY_CONTRARY;
  if (strategy_decided(key, &value) || current() != RONDO_STRATEGY_RANDOM) return value;
  if (!chance(key, SPLITS, 2, 4)) return 0;
  return draw(key, CUT) & 1 ? 1 : 2 + draw(key, CUT) / 2 % (size - 1);
}

uint32_t strategy_rank_key(uint32_t key) { return mix(key, RANK_SALT); }

priority strategy_priority(uint32_t key, uint32_t age, priority inherited) {
  if (current() == RONDO_STRATEGY_USUAL || current() == RONDO_STRATEGY_SLOW) return 0;
  /* As in PCT, a chain of callbacks keeps its priority, but for a few points of change. */
  if (current() == RONDO_STRATEGY_RANDOM) {
    bool keeps = inherited && !chance(key, NEW_PRIORITY, 1, 5);
    return keeps ? inherited : draw(key, 0) | 1;
  }
  uint32_t rise = 0;
  strategy_decided(strategy_rank_key(key), &rise);
  return ((inherited >> 32) + rise) << 32 | age;
}

bool strategy_waits(uint32_t key, priority priority, uint32_t waits_so_far) {
  if (current() != RONDO_STRATEGY_RANDOM)
    return current() == RONDO_STRATEGY_CONTRARY || current() == RONDO_STRATEGY_SLOW;
  if (priority >= draw(0, LATENESS)) return false;
  return !chance(mix(key, waits_so_far), IMPATIENCE, 2, 8);
}
