/* Grouping runs by how they ended. */
#include <stdlib.h>

#include "../trace/growth.h"
#include "exploration.h"

/* Beyond this many, an outcome keeps no world unless it is the first failure of its kind. */
enum { KEPT_WORLDS = 16, NOISY_RUNS = 8 };

bool ended_alike(const exploration *self, const trial *one, const trial *other) {
  if (one->code != other->code || one->hung != other->hung) return false;
  if (self->by_test) return one->has_failed_test == other->has_failed_test;
  /* How much a run has printed when it is ended is a matter of chance. */
  if (self->by_exit || one->hung) return true;
  return one->out.total == other->out.total && one->out.sum == other->out.sum;
}

outcome *outcome_find(const exploration *self, const trial *trial) {
  for (size_t i = 0; i < self->outcome_count; i++)
    if (ended_alike(self, &self->outcomes[i].first, trial)) return &self->outcomes[i];
  return NULL;
}

void outcome_set_token(outcome *outcome, const rondo_world *world) {
  static rondo_schedule schedule;
  rondo_world_get_schedule(world, &schedule);
  free(outcome->token);
  outcome->token = rondo_schedule_token(&schedule);
}

static bool is_new_code(const exploration *self, int code) {
  for (size_t i = 0; i < self->outcome_count; i++)
    if (self->outcomes[i].first.code == code) return false;
  return true;
}

/* Which run stands for an outcome must not depend on which ended first. */
static int compare_runs(const trial *one, const trial *other) {
  return one->is_usual != other->is_usual ? other->is_usual - one->is_usual
                                          : one->number - other->number;
}

static void take_over(outcome *outcome, trial *trial, unsigned marks, bool keeps_world) {
  trial_free(&outcome->first);
  outcome->first = *trial;
  outcome->marks = marks;
  *trial = (struct trial){0};
  outcome_set_token(outcome, outcome->first.world);
  static rondo_schedule pinned;
  rondo_world_get_schedule(outcome->first.world, &pinned);
  free(outcome->pinned_token);
  outcome->pinned_token =
      rondo_world_pin_random(outcome->first.world, &pinned) ? rondo_schedule_token(&pinned) : NULL;
  if (keeps_world) return;
  rondo_world_destroy(outcome->first.world);
  outcome->first.world = NULL;
}

void outcome_add(exploration *self, trial *trial) {
  rondo_world_report run = {.size = sizeof run};
  rondo_world_get_report(trial->world, &run);
  self->runs++;
  self->hangs += trial->hung;
  self->marks |= run.marks;
  if (trial->is_usual) self->usual_code = trial->code;
  suite_add(&self->suite, trial);
  outcome *found = outcome_find(self, trial);
  if (found) {
    found->count++;
    if (compare_runs(trial, &found->first) < 0)
      take_over(found, trial, run.marks, found->first.world);
    trial_free(trial);
    return;
  }
  bool is_told_by_tests = self->by_test && (trial->has_failed_test || !trial->code);
  bool keeps_world =
      !is_told_by_tests && (self->outcome_count < KEPT_WORLDS || is_new_code(self, trial->code));
  self->outcomes =
      grown(self->outcomes, &self->outcome_capacity, self->outcome_count + 1, sizeof *found);
  found = &self->outcomes[self->outcome_count++];
  *found = (outcome){.count = 1};
  take_over(found, trial, run.marks, keeps_world);
}

bool outcome_is_shown(const exploration *self, const outcome *outcome) {
  return !self->by_test || (outcome->first.code && !outcome->first.has_failed_test);
}

bool outcomes_raise_alarm(const exploration *self) {
  size_t shown = 0;
  for (size_t i = 0; i < self->outcome_count; i++)
    if (outcome_is_shown(self, &self->outcomes[i]) && (shown++ || self->outcomes[i].first.code))
      return true;
  return false;
}

bool outcomes_show_chance(const exploration *self) {
  for (const outcome *each = self->outcomes; each < self->outcomes + self->outcome_count; each++)
    if (each->is_unsteady || (self->outcome_count > 1 && each->explanation && !*each->explanation))
      return true;
  EACH_TEST (each, &self->suite)
    if (each->is_unsteady) return true;
  return false;
}

static int compare_outcomes(const void *one, const void *other) {
  return compare_runs(&((const outcome *)one)->first, &((const outcome *)other)->first);
}

void outcomes_sort(exploration *self) {
  if (self->outcomes) qsort(self->outcomes, self->outcome_count, sizeof(outcome), compare_outcomes);
}

bool outputs_may_be_noisy(const exploration *self) {
  return !self->by_exit && !self->by_test && !self->complete;
}

bool outputs_are_noisy(const exploration *self) {
  return outputs_may_be_noisy(self) && self->runs >= NOISY_RUNS &&
         self->outcome_count * 4 > self->runs * 3UL;
}

void outcomes_free(exploration *self) {
  for (outcome *each = self->outcomes; each < self->outcomes + self->outcome_count; each++) {
    trial_free(&each->first);
    trial_free(&each->shrunk);
    free(each->pinned_token);
    free(each->token);
    free(each->explanation);
  }
  free(self->outcomes);
}
