#include "schedule/choice.h"

#include <assert.h>

#include "schedule/decisions.h"
#include "schedule/hash.h"
#include "schedule/world.h"

enum {
  CONTRARY = 1 << RONDO_STRATEGY_CONTRARY,
  HASTY = 1 << RONDO_STRATEGY_HASTY,
  SLOW = 1 << RONDO_STRATEGY_SLOW,
};

static uint32_t draw_start(const rondo_choice *start) {
  return random_chance(start->key, SALT_START, 1, 4);
}

static uint32_t draw_split(const rondo_choice *split) {
  uint32_t number = random_number(split->key, SALT_SIZE);
  if (!random_chance(split->key, SALT_SPLIT, 2, 4)) return 0;
  return number & 1 ? 1 : 2 + number / 2 % (split->amount - 1);
}

/* Seldom, since each takes milliseconds. */
static uint32_t draw_collection(const rondo_choice *collection) {
  return random_chance(collection->key, SALT_KINDS + RONDO_CHOICE_COLLECT, 4, 4);
}

/* The form of a kind, its words in a report, and any more fields of its rondo_choice_kind. */
#define WAIT(...) .shown = {.form = RONDO_FORM_WAIT, .words = __VA_ARGS__}
#define VALUE(...) .shown = {.form = RONDO_FORM_VALUE, .words = __VA_ARGS__}
#define NOTE(...) .shown = {.form = RONDO_FORM_NOTE, .words = __VA_ARGS__}
#define CLOCK_READ "read of the clock"

/* To add a kind: give it the next rondo_choice_type and an entry here, and call choose_now
 * (scheduler.h) where it applies. The search, shrinking, tokens and reports go by the entry. */
const choice_kind choice_kinds[MAX_CHOICE_TYPES] = {
    /* For a start, `taken_by` is about jobs that change nothing; see jobs.c. */
    [RONDO_CHOICE_START] = {WAIT("began"), .taken_by = HASTY | SLOW, .draw = draw_start},
    [RONDO_CHOICE_RESULT] = {WAIT("finished"), .stage = STAGE_RESULTS},
    [RONDO_CHOICE_READY] = {WAIT("came"), .stage = STAGE_LAST_DESCRIPTORS},
    [RONDO_CHOICE_WAKEUP] = {WAIT("came"), .stage = STAGE_WAKEUPS},
    [RONDO_CHOICE_EXIT] = {WAIT("came"), .stage = STAGE_EXITS},
    [RONDO_CHOICE_STEP] = {WAIT("was half done, and went on"), .taken_by = HASTY | SLOW,
                           .since = 2},
    [RONDO_CHOICE_REQUEST] = {WAIT("reached the server", .noun = "request"),
                              .taken_by = CONTRARY | SLOW, .draw = draw_start, .since = 2},

    [RONDO_CHOICE_ENTRY] = {VALUE("{it} was {time} late", .noun = "start of the child"),
                            .taken_by = CONTRARY, .most = 1},
    [RONDO_CHOICE_EARLY] = {VALUE("{it} finished at once", .before_immediate = ", before "),
                            .taken_by = HASTY, .most = 1},
    [RONDO_CHOICE_PAUSE] = {VALUE("{it} was read before its writer went on", .noun = "write"),
                            .taken_by = CONTRARY | HASTY, .most = 1},
    [RONDO_CHOICE_SPLIT] = {VALUE("{it} came in {pieces}"), .taken_by = CONTRARY,
                            .draw = draw_split},
    [RONDO_CHOICE_PREEMPT] = {VALUE("another process ran on between two steps of {it}",
                                    .noun = "code"),
                              .taken_by = HASTY, .most = 1, .since = 2},
    [RONDO_CHOICE_COLLECT] = {VALUE("garbage was collected after {it} was made",
                                    .noun = "finalizer or weak reference"),
                              .taken_by = SLOW, .draw = draw_collection, .most = 1, .since = 2},

    [RONDO_CHOICE_STALL] = {VALUE("{timer} came due in a turn that took {time}",
                                  .before_immediate = ", and ran before ", .noun = "clock"),
                            .taken_by = CONTRARY, .stalls = true},
    [RONDO_CHOICE_LATE] = {VALUE("{timer} fired {time} late", .noun = "clock"),
                           .taken_by = CONTRARY, .most = 1, .stalls = true},
    [RONDO_CHOICE_TICK] = {VALUE("{it} reached the next millisecond between two reads",
                                 .noun = "clock"),
                           .taken_by = CONTRARY, .most = 1, .stalls = true},
    [RONDO_CHOICE_EARLY_TIMER] =
        {VALUE("{it} came late in a millisecond, so that the next timer was early by it",
               .noun = CLOCK_READ),
         .taken_by = HASTY, .most = 1, .since = 2},
    [RONDO_CHOICE_MILLISECOND_END] = {VALUE("a millisecond ended just before {it}",
                                            .noun = CLOCK_READ),
                                      .taken_by = CONTRARY, .most = 1, .stalls = true, .since = 2},
    /* Only the search decides these three; see clock_reads.c. */
    [RONDO_CHOICE_SECOND_END] = {VALUE("a second ended just before {it}", .noun = CLOCK_READ),
                                 .since = 2},
    [RONDO_CHOICE_DAY_END] = {VALUE("the run began just before midnight", .noun = "date"),
                              .since = 2},
    [RONDO_CHOICE_YEAR_END] = {VALUE("the run began just before the new year", .noun = "date"),
                               .since = 2},

    [RONDO_CHOICE_RANDOM] = {NOTE("{it} were those that the token pins", .noun = "random numbers"),
                             .since = 2},
    [RONDO_CHOICE_NOTE] = {NOTE(NULL)},
    [RONDO_CHOICE_DURATION] = {NOTE(NULL, .noun = "pool job")},
};

const rondo_choice_kind *rondo_choice_kind_of(const rondo_choice *choice) {
  assert(choice->type < MAX_CHOICE_TYPES);
  return &choice_kinds[choice->type].shown;
}

uint32_t random_number(uint32_t key, uint32_t salt) {
  return mix(mix(this_world->schedule.seed, salt), key);
}

bool random_chance(uint32_t key, uint32_t salt, unsigned least, unsigned levels) {
  return random_number(key, salt) % (least << mix(this_world->schedule.seed, ~salt) % levels) == 0;
}

bool choice_decided(uint32_t key, uint32_t *value) {
  const rondo_decision *decision = schedule_find(&this_world->schedule, key);
  if (decision) *value = decision->value;
  return decision;
}

static uint32_t value_by_strategy(const rondo_choice *choice, uint32_t most) {
  const choice_kind *kind = &choice_kinds[choice->type];
  rondo_strategy strategy = this_world->schedule.strategy;
  if (strategy != RONDO_STRATEGY_RANDOM) return kind->taken_by >> strategy & 1;
  if (kind->draw) return kind->draw(choice);
  uint32_t number = random_number(choice->key, SALT_SIZE);
  if (!random_chance(choice->key, SALT_KINDS + choice->type, 2, 3)) return 0;
  return number & 1 ? 1 + number / 2 % most : 1;
}

uint32_t choice_make(rondo_choice *choice, uint32_t most) {
  assert(most > 0 && !choice_is(choice, RONDO_FORM_NOTE));
  if (!choice_decided(choice->key, &choice->value)) choice->value = value_by_strategy(choice, most);
  if (choice->value > most) choice->value = most;
  choice->flags = choice->value < most ? RONDO_CHOICE_HAS_NEXT : 0;
  return choice->value;
}
