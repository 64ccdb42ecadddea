/* Which schedule to try next. The search opens with fixed ones: the contrary one, which is
 * likeliest to fail, the usual one, and a few that differ most from that. Then it takes turns
 * among:
 *
 *   - the tree of all orders. Its root is the usual run, and each child changes one choice of its
 *     parent's log to the next value. When the tree is used up, every order was tried.
 *   - random priorities.
 *   - one change to the usual run or to a novel one, in which two events met for the first time.
 *   - the usual run, with the end of a second or a year between two reads of the date.
 *
 * Several runs may be under way at once. The search learns from them in the order of their numbers,
 * and at fixed moments, so it proposes the same schedules however many that are. */
#include <errno.h>
#include <stdlib.h>

#include "base/options.h"
#include "schedule/choice.h"
#include "schedule/decisions.h"
#include "schedule/hash.h"
#include "search/boundary.h"
#include "search/history.h"
#include "search/reversal.h"

enum {
  DEFAULT_RUNS = 100,
  MAX_UNDER_WAY = 32,
  SMALL_TREE = 16, /* choices that have an alternative, in the usual run */
  PAIR_BITS = 1 << 20,
  MAX_NOVEL = 32,
  BOUNDARY_EVERY = 3, /* so many runs, while there is one to try */
  UNCONTROLLED = RONDO_WORLD_SEVERAL | RONDO_WORLD_STRANGERS | RONDO_WORLD_REAL_TIME |
                 RONDO_WORLD_PARALLEL | RONDO_WORLD_OVERFLOW | RONDO_WORLD_CROWDED,
};

/* Those that follow the usual run. The contrary one is now told what that was like. */
static const rondo_strategy openings[] = {RONDO_STRATEGY_CONTRARY, RONDO_STRATEGY_SLOW,
                                          RONDO_STRATEGY_HASTY};
enum { OPENINGS = sizeof openings / sizeof openings[0] };

typedef struct run {
  history history;
  /* A run of the tree repeats its parent's choices up to `branch`. Its children each change one of
   * those from there on, so no sequence of choices comes twice. */
  bool in_tree;
  uint32_t branch, prefix_sum, cursor;
  bool is_novel;
} run;

struct rondo_search {
  rondo_search_options options;
  run *runs;
  uint32_t capacity, proposed, learned;
  uint32_t usual; /* the number of the usual run, which is the root of the tree */
  uint32_t next_opening, turn;
  uint32_t expanding; /* the runs before it have no more children */
  uint32_t root_children;
  bool is_small;
  bool tree_is_sound; /* each of its runs has been a function of its schedule alone */
  bool wrote;         /* a run has changed files */
  bool pruned;        /* the starts of reads were left out of the tree, before that was known */
  unsigned marks;     /* of all runs */
  boundaries boundaries;
  uint32_t novel[MAX_NOVEL], novel_count;
  uint8_t pairs[PAIR_BITS / 8]; /* which source has been seen to follow which */
};

int rondo_search_create(rondo_search **out, const rondo_search_options *given) {
  rondo_search_options options;
  int error = out ? options_read(&options, sizeof options, given) : -EINVAL;
  if (error) return error;
  if (!options.runs) options.runs = DEFAULT_RUNS;
  if (!options.shards) options.shards = 1;
  if (!options.max_delay) options.flags |= RONDO_SCHEDULE_LONG_DELAYS;
  if (!options.max_delay) options.max_delay = RONDO_DEFAULT_MAX_DELAY;
  options.max_delay -= options.max_delay % 1000;
  if (!schedule_flags_are_valid(options.flags) || options.shard >= options.shards ||
      options.runs > INT32_MAX || options.max_delay > RONDO_LONGEST_MAX_DELAY)
    return -EINVAL;
  rondo_search *search = calloc(1, sizeof *search);
  if (!search) return -ENOMEM;
  search->options = options;
  search->usual = options.shard == 0;
  search->next_opening = (options.shard + options.shards - 1) % options.shards;
  search->tree_is_sound = true;
  *out = search;
  return 0;
}

void rondo_search_destroy(rondo_search *search) {
  if (!search) return;
  for (uint32_t i = 0; i < search->proposed; i++) history_forget(&search->runs[i].history);
  free(search->runs);
  free(search);
}

static uint32_t draw(const rondo_search *search, uint32_t salt) {
  return mix(mix(mix(search->options.seed, search->options.shard), search->proposed), salt);
}

/* When a read starts matters only in a program that changes files. */
static bool has_alternative(const rondo_search *search, const rondo_choice *choice) {
  return choice->flags & RONDO_CHOICE_HAS_NEXT &&
         (search->wrote || !(choice->flags & RONDO_CHOICE_ONLY_READS));
}

static bool note_pairs(rondo_search *search, const history *history) {
  bool novel = false;
  uint32_t before = 0;
  for (uint32_t i = 0; i < history->choice_count; i++) {
    const rondo_choice *choice = &history->choices[i];
    if (choice->flags & RONDO_CHOICE_WAITS) continue;
    uint32_t pair = mix(before, choice->key) % PAIR_BITS;
    novel |= !(search->pairs[pair / 8] >> pair % 8 & 1);
    search->pairs[pair / 8] |= (uint8_t)(1 << pair % 8);
    before = choice->key;
  }
  return novel;
}

static void forget_if_unused(rondo_search *search, uint32_t number) {
  run *run = &search->runs[number];
  bool has_children = run->in_tree && number >= search->expanding;
  if (number != search->usual && number < search->learned && !run->is_novel && !has_children)
    history_forget(&run->history);
}

static void keep_as_novel(rondo_search *search, uint32_t number) {
  uint32_t *place = &search->novel[search->novel_count++ % MAX_NOVEL];
  if (search->novel_count > MAX_NOVEL) {
    search->runs[*place].is_novel = false;
    forget_if_unused(search, *place);
  }
  *place = number;
  search->runs[number].is_novel = true;
}

/* From the next run. Gives false if that is still under way. */
static bool learn_next(rondo_search *search) {
  if (!search->runs[search->learned].history.reported) return false;
  uint32_t number = search->learned++;
  run *run = &search->runs[number];
  const history *history = &run->history;
  search->wrote |= history->marks & (RONDO_WORLD_WROTE | UNCONTROLLED);
  search->marks |= history->marks;
  if (history->marks & RONDO_WORLD_OUTSIDE) search->options.flags |= RONDO_SCHEDULE_REAL_DATE;
  bool strayed = run->in_tree && history_sum(history, run->branch) != run->prefix_sum;
  if (strayed || history->marks & UNCONTROLLED || history->sampled) search->tree_is_sound = false;
  if (note_pairs(search, history)) keep_as_novel(search, number);
  forget_if_unused(search, number);
  if (number != search->usual) return true;
  uint32_t alternatives = 0;
  for (uint32_t i = 0; i < history->choice_count; i++)
    alternatives += has_alternative(search, &history->choices[i]);
  search->is_small = alternatives <= SMALL_TREE && search->tree_is_sound;
  return true;
}

/* The shards share out the children of the root. */
static bool is_ours(rondo_search *search, const run *parent) {
  return parent != &search->runs[search->usual] ||
         search->root_children % search->options.shards == search->options.shard;
}

/* Leaves the cursor of run `expanding` at the choice that the next child changes. -ENOENT if the
 * tree has no more. */
static int find_branch(rondo_search *search) {
  for (; search->expanding < search->proposed; forget_if_unused(search, search->expanding++)) {
    run *parent = &search->runs[search->expanding];
    if (!parent->in_tree) continue;
    while (search->learned <= search->expanding)
      if (!learn_next(search)) return -EAGAIN;
    for (; parent->cursor < parent->history.choice_count; parent->cursor++) {
      const rondo_choice *choice = &parent->history.choices[parent->cursor];
      bool counts = has_alternative(search, choice);
      if (counts && is_ours(search, parent)) return 0;
      search->root_children += counts;
      search->pruned |= !counts && choice->flags & RONDO_CHOICE_HAS_NEXT;
    }
    parent->in_tree = false;
  }
  return -ENOENT;
}

static void propose_branch(rondo_search *search, run *child, rondo_schedule *schedule) {
  run *parent = &search->runs[search->expanding];
  const rondo_choice *choice = &parent->history.choices[parent->cursor];
  history_restore(&parent->history, schedule);
  if (rondo_schedule_decide(schedule, choice->key, choice->value + 1))
    search->tree_is_sound = false;
  child->in_tree = true;
  child->cursor = child->branch = parent->cursor++;
  child->prefix_sum = history_sum(&parent->history, child->branch);
  search->root_children++;
}

/* One event that went waits as long as it can, or one that waited goes at once. */
static bool change_one(const rondo_search *search, const history *base, bool writes_only,
                       rondo_schedule *schedule) {
  for (uint32_t i = 0, start = draw(search, 3) / 2; i < base->choice_count; i++) {
    const rondo_choice *choice = &base->choices[(start + i) % base->choice_count];
    bool writes =
        choice->type == RONDO_CHOICE_REQUEST ||
        (choice->type == RONDO_CHOICE_START && !(choice->flags & RONDO_CHOICE_ONLY_READS));
    if ((writes_only && !writes) || (!choice->value && !has_alternative(search, choice))) continue;
    uint32_t most = choice_is(choice, RONDO_FORM_WAIT) ? RONDO_ALWAYS : 1;
    rondo_schedule_decide(schedule, choice->key, choice->value ? 0 : most);
    return true;
  }
  return false;
}

static void propose_change(rondo_search *search, rondo_schedule *schedule) {
  uint32_t count = search->novel_count < MAX_NOVEL ? search->novel_count : MAX_NOVEL;
  bool from_usual = !count || draw(search, 1) % 2;
  const history *base =
      &search->runs[from_usual ? search->usual : search->novel[draw(search, 2) % count]].history;
  history_restore(base, schedule);
  bool writes_only = draw(search, 4) % 2;
  if (!change_one(search, base, writes_only, schedule)) change_one(search, base, false, schedule);
}

typedef enum method { TREE, RANDOM, CHANGE } method;

static method method_of_turn(const rondo_search *search) {
  static const method small[] = {TREE, TREE, TREE, RANDOM};
  static const method large[] = {RANDOM, CHANGE, RANDOM, TREE};
  return (search->is_small && search->tree_is_sound ? small : large)[search->turn % 4];
}

static bool tree_is_whole(const rondo_search *search) {
  return search->tree_is_sound && !(search->pruned && search->wrote) &&
         !(search->marks & RONDO_WORLD_RANDOM);
}

/* The shards share them out. */
static bool propose_boundary(rondo_search *search, rondo_schedule *schedule) {
  const history *usual = &search->runs[search->usual].history;
  while (!(search->marks & RONDO_WORLD_OUTSIDE) &&
         boundary_plan(&search->boundaries, usual, schedule)) {
    if (search->boundaries.plans % search->options.shards == search->options.shard) return true;
    schedule->decision_count = 0;
  }
  return false;
}

static bool propose_opening(rondo_search *search, rondo_schedule *schedule) {
  while (search->next_opening < OPENINGS) {
    schedule->strategy = openings[search->next_opening];
    search->next_opening += search->options.shards;
    if (schedule->strategy != RONDO_STRATEGY_CONTRARY) return true;
    reversal_plan(&search->runs[search->usual].history, schedule);
    if (schedule->decision_count) return true;
  }
  schedule->strategy = RONDO_STRATEGY_USUAL;
  return false;
}

/* Up to the usual one, each runs alone, so that nothing disturbs what the others are held against.
 */
static bool must_learn(const rondo_search *search) {
  return search->learned < search->proposed &&
         (search->learned <= search->usual || search->learned + MAX_UNDER_WAY <= search->proposed);
}

static int propose(rondo_search *search, run *run, rondo_schedule *schedule) {
  while (must_learn(search))
    if (!learn_next(search)) return -EAGAIN;
  run->in_tree = search->proposed == search->usual;
  if (search->proposed < search->usual) schedule->strategy = RONDO_STRATEGY_CONTRARY;
  schedule->flags = (uint32_t)search->options.flags;
  if (search->proposed <= search->usual) return 0;
  int tree = find_branch(search);
  if (tree == -ENOENT && tree_is_whole(search))
    return propose_boundary(search, schedule) ? 0 : -ENOENT;
  if (propose_opening(search, schedule)) return 0;
  if (tree == -EAGAIN) return tree;
  if (search->proposed % BOUNDARY_EVERY == 0 && propose_boundary(search, schedule)) return 0;
  method method = method_of_turn(search);
  search->turn++;
  if (method == TREE && !tree) {
    propose_branch(search, run, schedule);
  } else if (method == CHANGE) {
    propose_change(search, schedule);
  } else {
    schedule->strategy = RONDO_STRATEGY_RANDOM;
    schedule->seed = draw(search, 0);
  }
  return 0;
}

int rondo_search_next(rondo_search *search, rondo_schedule *schedule) {
  if (!search || !schedule) return -EINVAL;
  if (search->proposed == search->options.runs) return -ENOENT;
  if (search->proposed == search->capacity) {
    run *runs = reallocarray(search->runs, 2 * (size_t)search->capacity + 64, sizeof *runs);
    if (!runs) return -ENOMEM;
    search->runs = runs;
    search->capacity = 2 * search->capacity + 64;
  }
  run next = {0};
  rondo_schedule_init(schedule);
  schedule->max_delay = search->options.max_delay;
  int error = propose(search, &next, schedule);
  if (!error) error = history_keep_schedule(&next.history, schedule);
  if (error) return error;
  search->runs[search->proposed] = next;
  return (int)search->proposed++;
}

int rondo_search_report(rondo_search *search, int number, const rondo_world *world) {
  if (!search || !world || number < 0 || (uint32_t)number >= search->proposed) return -EINVAL;
  history *history = &search->runs[number].history;
  int error = history->reported ? -EALREADY : history_keep_run(history, world);
  if (error == -ENOMEM) search->tree_is_sound = false;
  return error;
}

bool rondo_search_complete(rondo_search *search) {
  if (!search || search->proposed <= search->usual || find_branch(search) != -ENOENT) return false;
  while (search->learned < search->proposed && learn_next(search)) continue;
  if (search->marks & (RONDO_WORLD_DATE | RONDO_WORLD_GARBAGE)) return false;
  return tree_is_whole(search) && (search->options.shards == 1 || search->root_children == 0);
}
