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

static bool flips(const rondo_choice *choice, bool spoils) {
  switch (current()) {
    case RONDO_STRATEGY_CONTRARY:
      return choice->type != RONDO_CHOICE_EARLY && !spoils;
    case RONDO_STRATEGY_HASTY:
      return choice->type == RONDO_CHOICE_EARLY || choice->type == RONDO_CHOICE_PAUSE;
    case RONDO_STRATEGY_RANDOM:
      return chance(choice->key, FLIPS + choice->type, 2, 3);
    default:
      return false;
  }
}

bool strategy_flip(rondo_choice choice, bool spoils) {
  if (!strategy_decided(choice.key, &choice.value)) choice.value = flips(&choice, spoils);
  choice.flags = choice.value ? 0 : RONDO_CHOICE_HAS_NEXT;
  world_log(choice);
  return choice.value;
}

void strategy_count(rondo_choice *choice, uint32_t most) {
  if (!strategy_decided(choice->key, &choice->value)) {
    choice->value = flips(choice, false);
    if (current() == RONDO_STRATEGY_RANDOM && draw(choice->key, CUT) & 1)
      choice->value *= 1 + draw(choice->key, CUT) / 2 % most;
  }
  if (choice->value > most) choice->value = most;
  choice->flags = choice->value < most ? RONDO_CHOICE_HAS_NEXT : 0;
}

/* A write that is late, and a read that is early and so stale, are what programs least expect. */
bool strategy_defers(uint32_t key, bool only_reads) {
  if (current() == RONDO_STRATEGY_RANDOM) return chance(key, DEFERRAL, 1, 4);
  if (current() == RONDO_STRATEGY_CONTRARY) return !only_reads;
  return current() != RONDO_STRATEGY_USUAL && only_reads;
}

uint32_t strategy_split(uint32_t key, uint32_t size) {
  uint32_t value = current() == RONDO_STRATEGY_CONTRARY;
  if (strategy_decided(key, &value) || current() != RONDO_STRATEGY_RANDOM) return value;
  if (!chance(key, SPLITS, 2, 4)) return 0;
  return draw(key, CUT) & 1 ? 1 : 2 + draw(key, CUT) / 2 % (size - 1);
}

uint32_t strategy_rank_key(uint32_t key) { return mix(key, RANK_SALT); }

/* Where the last to come is served first, a priority has these fields, from the lowest up. So a
 * chain of callbacks stays behind a younger one, even if it has had to take a step. */
enum { AGE_BITS = 23, CHAIN_SHIFT = AGE_BITS, RANK_SHIFT = 2 * AGE_BITS, CLASS_SHIFT = 62 };

static priority below(unsigned shift) { return ((priority)1 << shift) - 1; }

static bool serves_last_first(void) {
  return current() == RONDO_STRATEGY_CONTRARY || current() == RONDO_STRATEGY_HASTY;
}

priority strategy_priority(uint32_t key, uint32_t age, priority inherited, bool continues) {
  /* As in PCT, a chain of callbacks keeps its priority, but for a few points of change. */
  if (current() == RONDO_STRATEGY_RANDOM) {
    bool keeps = inherited && !chance(key, NEW_PRIORITY, 1, 5);
    return keeps ? inherited : draw(key, 0) | 1;
  }
  if (!serves_last_first()) return 0;
  uint32_t rise = 0;
  strategy_decided(strategy_rank_key(key), &rise);
  priority rank = ((inherited >> RANK_SHIFT) + rise) << RANK_SHIFT & below(CLASS_SHIFT);
  priority chain = (continues ? inherited >> CHAIN_SHIFT : age) & below(AGE_BITS);
  return rank | chain << CHAIN_SHIFT | (age & below(AGE_BITS));
}

priority strategy_follow(priority own, priority other) {
  if (!serves_last_first()) return own;
  priority chain = below(RANK_SHIFT) & ~below(CHAIN_SHIFT);
  priority rank = (own > other ? own : other) & ~below(RANK_SHIFT);
  return rank | (other & chain) | (own & below(AGE_BITS));
}

/* A job that was put off stays behind all else. Of a child's output and its exit, the exit is the
 * one that is not expected first. */
priority strategy_standing(priority own, rondo_choice_type type) {
  if (!serves_last_first() || type == RONDO_CHOICE_START) return own;
  return own | (priority)(type == RONDO_CHOICE_EXIT ? 2 : 1) << CLASS_SHIFT;
}

bool strategy_waits(uint32_t key, priority priority, uint32_t waits_so_far) {
  if (current() != RONDO_STRATEGY_RANDOM)
    return current() == RONDO_STRATEGY_CONTRARY || current() == RONDO_STRATEGY_SLOW;
  if (priority >= draw(0, LATENESS)) return false;
  return !chance(mix(key, waits_so_far), IMPATIENCE, 2, 8);
}
