/* Shrinks the schedules of the outcomes that matter most, and puts them into words. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "exploration.h"
#include "words.h"

enum {
  MAX_EXPLAINED = 5,
  MAX_TRIALS = 80,
  MAX_HUNG_TRIALS = 8,
  QUICK_REPEATS = 4,
  RANDOM_REPEATS = 4
};

typedef struct shrinking {
  exploration *self;
  outcome *outcome;
  bool by_code; /* its output is never the same twice */
  bool pins;    /* each run has the random numbers of the first */
  int status;
} shrinking;

static bool matches(const shrinking *shrinking, const trial *run) {
  const trial *wanted = &shrinking->outcome->first;
  return shrinking->by_code ? run->code == wanted->code : ended_alike(shrinking->self, wanted, run);
}

static void keep_as_shrunk(outcome *outcome, trial *run) {
  outcome_set_token(outcome, run->world);
  rondo_world_destroy(run->world);
  run->world = NULL;
  trial_free(&outcome->shrunk);
  outcome->shrunk = *run;
  *run = (trial){0};
}

/* The last trial that matches is that of the shrunk schedule. */
static int gives_outcome(void *context, const rondo_schedule *schedule) {
  shrinking *shrinking = context;
  exploration *self = shrinking->self;
  progress_show(self, "shrinking");
  static rondo_schedule tried;
  tried = *schedule;
  if (shrinking->pins) rondo_world_pin_random(shrinking->outcome->first.world, &tried);
  trial run = {0};
  shrinking->status = trial_run(&run, &self->command, &tried, 0, self->limits);
  int result = run.done ? matches(shrinking, &run) : -EINTR;
  if (result > 0) keep_as_shrunk(shrinking->outcome, &run);
  trial_free(&run);
  return result;
}

static int put_into_words(shrinking *shrinking, const rondo_schedule *schedule) {
  exploration *self = shrinking->self;
  trial run = {0};
  int status = trial_run(&run, &self->command, schedule, RONDO_WORLD_PLACES | RONDO_WORLD_NOTES,
                         self->limits);
  FILE *text = run.done && run.code == shrinking->outcome->first.code
                   ? open_memstream(&shrinking->outcome->explanation, &(size_t){0})
                   : NULL;
  if (text) {
    print_explanation(text, run.world, "    ");
    fclose(text);
  }
  trial_free(&run);
  return status;
}

/* Gives whether the outcome comes each time under the schedule, which is then shrunk. */
static int shrink(shrinking *shrinking, rondo_schedule *schedule) {
  const outcome *outcome = shrinking->outcome;
  bool fails_anew = outcome->first.code != shrinking->self->usual_code;
  rondo_world_get_schedule(outcome->first.world, schedule);
  shrinking->by_code = false;
  int steady = gives_outcome(shrinking, schedule);
  if (!steady && fails_anew && !shrinking->self->by_exit) {
    shrinking->by_code = true;
    steady = gives_outcome(shrinking, schedule);
  }
  if (steady <= 0) return steady;
  unsigned trials = outcome->first.hung ? MAX_HUNG_TRIALS : MAX_TRIALS;
  rondo_shrink(schedule, outcome->first.world, trials, gives_outcome, shrinking);
  /* What comes by chance may have come in each of a few runs. */
  int repeats = outcome->first.taken < RONDO_SECOND ? QUICK_REPEATS : 0;
  if (outcome->marks & RONDO_WORLD_RANDOM && !shrinking->pins) repeats += RANDOM_REPEATS;
  while (repeats-- && steady > 0) steady = gives_outcome(shrinking, schedule);
  return steady;
}

/* Whether a run fails merely because it has the ids of an earlier one, which a database has kept.
 */
static bool minds_old_ids(shrinking *shrinking) {
  static rondo_schedule again;
  exploration *self = shrinking->self;
  trial first = {0}, second = {0};
  rondo_world_get_schedule(shrinking->outcome->first.world, &again);
  shrinking->status = trial_run(&first, &self->command, &again, 0, self->limits);
  if (first.done && rondo_world_pin_random(first.world, &again))
    shrinking->status = trial_run(&second, &self->command, &again, 0, self->limits);
  bool minds = !second.done || second.code != first.code;
  trial_free(&first);
  trial_free(&second);
  return minds;
}

static int explain(exploration *self, outcome *outcome) {
  static rondo_schedule schedule;
  shrinking shrinking = {.self = self, .outcome = outcome};
  int steady = shrink(&shrinking, &schedule);
  if (!steady && outcome->marks & RONDO_WORLD_RANDOM && !minds_old_ids(&shrinking)) {
    shrinking.pins = true;
    steady = shrink(&shrinking, &schedule);
    rondo_world_pin_random(outcome->first.world, &schedule);
    self->depends_on_random |= steady > 0;
  }
  outcome->is_unsteady = steady == 0;
  return steady <= 0 || shrinking.status || trials_interrupted()
             ? shrinking.status
             : put_into_words(&shrinking, &schedule);
}

/* The usual order needs no reason, unless it may have failed by chance. */
static bool needs_no_reason(const exploration *self, const outcome *first) {
  bool may_be_chance = first->marks & RONDO_WORLD_RANDOM && self->outcome_count > 1;
  return !first->first.code || (first->first.is_usual && !may_be_chance);
}

/* Where one outcome needs its random numbers, the tokens of those that were not shrunk do too. */
static void pin_the_rest(exploration *self) {
  for (outcome *each = self->outcomes; each < self->outcomes + self->outcome_count; each++) {
    if (each->shrunk.done || each->is_unsteady || !each->pinned_token) continue;
    free(each->token);
    each->token = each->pinned_token;
    each->pinned_token = NULL;
  }
}

static bool is_first_with_code(const exploration *self, const outcome *candidate) {
  for (const outcome *each = self->outcomes; each < candidate; each++)
    if (each->first.code == candidate->first.code) return false;
  return true;
}

/* Each exit status first, and then other outputs. */
int exploration_explain(exploration *self) {
  unsigned explained = 0;
  for (int pass = 0; pass < (outputs_are_noisy(self) ? 1 : 2); pass++)
    for (size_t i = 0; i < self->outcome_count && !trials_interrupted(); i++) {
      outcome *each = &self->outcomes[i];
      if (!i && needs_no_reason(self, each)) continue;
      if (is_first_with_code(self, each) == pass || !each->first.world) continue;
      int status = explained++ < MAX_EXPLAINED ? explain(self, each) : 0;
      if (status) return status;
    }
  if (self->depends_on_random) pin_the_rest(self);
  return 0;
}
