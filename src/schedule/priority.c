#include "schedule/priority.h"

#include "schedule/choice.h"
#include "schedule/hash.h"
#include "schedule/world.h"

enum { RANK_SALT = 0x72616e6b };

/* Where the last to come is served first, a priority has these fields, from the lowest up: the
 * operation's age, its chain's age, a rank from the schedule, and the class of the event. So a
 * chain of callbacks stays behind a younger one, even if it has had to take a step. */
enum { AGE_BITS = 23, CHAIN_SHIFT = AGE_BITS, RANK_SHIFT = 2 * AGE_BITS, CLASS_SHIFT = 62 };

static priority below(unsigned shift) { return ((priority)1 << shift) - 1; }

static bool strategy_is(rondo_strategy one) { return this_world->schedule.strategy == one; }

static bool serves_last_first(void) {
  return strategy_is(RONDO_STRATEGY_CONTRARY) || strategy_is(RONDO_STRATEGY_HASTY);
}

uint32_t priority_rank_key(uint32_t key) { return mix(key, RANK_SALT); }

priority priority_of_operation(uint32_t key, uint32_t age, priority inherited, bool continues) {
  /* As in PCT, a chain of callbacks keeps its priority, but for a few points of change. */
  if (strategy_is(RONDO_STRATEGY_RANDOM)) {
    bool keeps = inherited && !random_chance(key, SALT_NEW_PRIORITY, 1, 5);
    return keeps ? inherited : random_number(key, 0) | 1;
  }
  if (!serves_last_first()) return 0;
  uint32_t rise = 0;
  choice_decided(priority_rank_key(key), &rise);
  priority rank = ((inherited >> RANK_SHIFT) + rise) << RANK_SHIFT & below(CLASS_SHIFT);
  priority chain = (continues ? inherited >> CHAIN_SHIFT : age) & below(AGE_BITS);
  return rank | chain << CHAIN_SHIFT | (age & below(AGE_BITS));
}

priority priority_following(priority own, priority other) {
  if (!serves_last_first()) return own;
  priority chain = below(RANK_SHIFT) & ~below(CHAIN_SHIFT);
  priority rank = (own > other ? own : other) & ~below(RANK_SHIFT);
  return rank | (other & chain) | (own & below(AGE_BITS));
}

/* A job that was put off stays behind all else. Of a child's output and its exit, the exit is the
 * one that is not expected first. */
priority priority_of_event(priority own, rondo_choice_type type) {
  if (!serves_last_first() || choice_kinds[type].stage == STAGE_ANY) return own;
  return own | (priority)(type == RONDO_CHOICE_EXIT ? 2 : 1) << CLASS_SHIFT;
}

/* In a random schedule the chains below a drawn priority are the slow ones. */
bool priority_yields(uint32_t key, priority own, uint32_t waits_so_far) {
  if (!strategy_is(RONDO_STRATEGY_RANDOM))
    return strategy_is(RONDO_STRATEGY_CONTRARY) || strategy_is(RONDO_STRATEGY_SLOW);
  return own < random_number(0, SALT_LATENESS) &&
         !random_chance(mix(key, waits_so_far), SALT_IMPATIENCE, 2, 8);
}

/* So the last to ask gets through all its requests before the first has acted on its answer. */
bool priority_answers_yield(void) { return strategy_is(RONDO_STRATEGY_HASTY); }
