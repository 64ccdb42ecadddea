/* Shrinks the schedules of the outcomes that matter most, and puts them into words. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "exploration.h"
#include "words.h"

enum { MAX_EXPLAINED = 5, MAX_TRIALS = 80, MAX_HUNG_TRIALS = 8, QUICK_REPEATS = 4 };

typedef struct shrinking {
  exploration *self;
  outcome *outcome;
  bool by_code; /* its output is never the same twice */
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
  trial run = {0};
  shrinking->status = trial_run(&run, &self->command, schedule, 0, self->limits);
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

static int explain(exploration *self, outcome *outcome) {
  static rondo_schedule schedule;
  shrinking shrinking = {.self = self, .outcome = outcome};
  bool fails_anew = outcome->first.code != self->usual_code;
  rondo_world_get_schedule(outcome->first.world, &schedule);
  int steady = gives_outcome(&shrinking, &schedule);
  if (!steady && fails_anew && !self->by_exit) {
    shrinking.by_code = true;
    steady = gives_outcome(&shrinking, &schedule);
  }
  outcome->is_unsteady = steady == 0;
  if (steady <= 0) return shrinking.status;
  unsigned trials = outcome->first.hung ? MAX_HUNG_TRIALS : MAX_TRIALS;
  rondo_shrink(&schedule, outcome->first.world, trials, gives_outcome, &shrinking);
  /* What comes by chance may have come in each of a few runs. */
  bool is_quick = outcome->first.taken < RONDO_SECOND;
  for (int i = 0; is_quick && i < QUICK_REPEATS && steady > 0; i++)
    steady = gives_outcome(&shrinking, &schedule);
  outcome->is_unsteady = steady == 0;
  return steady <= 0 || shrinking.status || trials_interrupted()
             ? shrinking.status
             : put_into_words(&shrinking, &schedule);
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
      if (!i && (each->first.is_usual || !each->first.code)) continue;
      if (is_first_with_code(self, each) == pass || !each->first.world) continue;
      int status = explained++ < MAX_EXPLAINED ? explain(self, each) : 0;
      if (status) return status;
    }
  return 0;
}
