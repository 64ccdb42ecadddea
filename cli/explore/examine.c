/* Finds, for each flaky test, the least that makes it fail again: few tests, and few decisions.
 * Most fail alone, and are shrunk together. For each of the others it runs more and more of the
 * suite. What the report tells the user to run has always been run just so. */
#include <stdlib.h>
#include <string.h>

#include "../tests/records.h"
#include "../trace/fields.h"
#include "shrink_tests.h"
#include "words.h"

enum { MAX_EXAMINED = 40, WITH_WORDS = RONDO_WORLD_PLACES | RONDO_WORLD_NOTES };

typedef struct examination {
  exploration *self;
  test *test;
  extent extent;
  trial run; /* the latest */
  int status;
} examination;

int exploration_rerun(exploration *self, trial *run, const json_t *ids,
                      const rondo_schedule *schedule, unsigned flags) {
  progress_show(self, "shrinking");
  int status = tests_choose(ids);
  if (!status) status = trial_run(run, &self->command, schedule, flags, self->limits);
  return status ? status : tests_choose(NULL);
}

static bool goes_on(const examination *exam) { return !exam->status && !trials_interrupted(); }

static bool gives(examination *exam, const goal *goal, const rondo_schedule *schedule,
                  unsigned flags) {
  trial_free(&exam->run);
  const char *id = extent_id(exam->extent, exam->test);
  json_t *ids = id ? json_pack("[s]", id) : NULL;
  if (goes_on(exam)) exam->status = exploration_rerun(exam->self, &exam->run, ids, schedule, flags);
  json_decref(ids);
  return exam->run.done && goal_is_met(goal, &exam->run);
}

static void keep_replay(examination *exam) {
  test *test = exam->test;
  free(test->token);
  test->token = trial_token(&exam->run);
  test->replayed = exam->extent;
  test->is_unsteady = false;
}

static char *explanation_of(const trial *run) {
  char *lines = NULL;
  FILE *text = open_memstream(&lines, &(size_t){0});
  if (text) print_explanation(text, run->world, "");
  if (text) fclose(text);
  return lines;
}

static bool fails_usually(examination *exam) {
  static rondo_schedule usual;
  rondo_schedule_init(&usual);
  return gives(exam, &(goal){.test = exam->test}, &usual, 0);
}

/* Gives true if the test now has its reason and its replay. */
static bool explain(examination *exam, const goal *goal) {
  test *test = exam->test;
  if (!goal->shrunk || !gives(exam, goal, goal->shrunk, WITH_WORDS)) return false;
  char *reason = explanation_of(&exam->run);
  bool holds =
      reason && (goal->is_pass ? *reason && fails_usually(exam) : *reason || !test->reason);
  if (!holds) {
    free(reason);
    return false;
  }
  keep_replay(exam);
  free(test->reason);
  test->reason = reason;
  test->explains_pass = goal->is_pass;
  return *reason;
}

/* What sets its runs apart from the usual one. */
static goal goal_of(test *test, bool is_pass) {
  return (goal){test, is_pass ? &test->pass : &test->failure, is_pass, NULL};
}

/* With less of the suite, the run's schedule may make other choices. So that run is shrunk. */
static bool examine_anew(examination *exam, goal goal, bool pins) {
  static rondo_schedule schedule;
  if (!goal.from->world) return false;
  rondo_world_get_schedule(goal.from->world, &schedule);
  if (pins && !rondo_world_pin_random(goal.from->world, &schedule)) return false;
  if (!gives(exam, &goal, &schedule, 0)) return false;
  if (!goal.is_pass && exam->test->is_unsteady) keep_replay(exam);
  sample again = {0};
  sample_set(&again, &exam->run);
  goal.from = &again;
  exam->status = shrink_tests(exam->self, &goal, 1, exam->extent);
  bool is_explained = explain(exam, &goal);
  free(goal.shrunk);
  sample_set(&again, NULL);
  return is_explained;
}

static bool examine_within(examination *exam) {
  test *test = exam->test;
  if (test->fails_usually && fails_usually(exam)) {
    if (test->is_unsteady) keep_replay(exam);
    return examine_anew(exam, goal_of(test, true), false);
  }
  if (examine_anew(exam, goal_of(test, false), false)) return true;
  /* It may need both its order and its random numbers. A server would still have its ids. */
  if (!(test->marks & RONDO_WORLD_OUTSIDE) && examine_anew(exam, goal_of(test, false), true))
    return true;
  return test->last_failure.number != test->failure.number &&
         examine_anew(exam, (goal){.test = test, .from = &test->last_failure}, false);
}

/* The usual order, with the random numbers of the goal's run. */
static bool gives_by_numbers(examination *exam, goal goal, unsigned flags) {
  static rondo_schedule usual;
  rondo_schedule_init(&usual);
  if (exam->test->marks & RONDO_WORLD_OUTSIDE) usual.flags |= RONDO_SCHEDULE_REAL_DATE;
  return goal.from->world && rondo_world_pin_random(goal.from->world, &usual) &&
         gives(exam, &goal, &usual, flags);
}

/* They are the cause if those of a pass give a pass again. That also shows that the test does not
 * mind a database which still has its ids. */
static bool blame_numbers(examination *exam) {
  test *test = exam->test;
  if (!gives_by_numbers(exam, goal_of(test, false), WITH_WORDS)) return false;
  char *token = trial_token(&exam->run), *reason = explanation_of(&exam->run);
  if (!reason || !*reason || !gives_by_numbers(exam, goal_of(test, true), 0)) {
    free(token);
    free(reason);
    return false;
  }
  free(test->token);
  free(test->reason);
  test->token = token;
  test->reason = reason;
  test->replayed = exam->extent;
  test->is_unsteady = test->explains_pass = false;
  return true;
}

/* A failure that came by chance seldom shrinks to a single cause. */
static bool has_one_cause(const test *test) {
  return test->reason && strchr(test->reason, '\n') == strrchr(test->reason, '\n');
}

static int examine(exploration *self, const goal *alone) {
  test *test = alone->test;
  examination exam = {.self = self, .test = test};
  test->is_unsteady = true;
  bool is_explained = explain(&exam, alone);
  /* With a server, old ids are a risk, and runs are dear. */
  if (!is_explained || !(test->marks & RONDO_WORLD_OUTSIDE) || !has_one_cause(test))
    is_explained |= blame_numbers(&exam);
  bool is_file = !*text_field(test->verdict, "name");
  /* If it fails alone in any order, it needs others. */
  if (!is_explained && (test->reason || is_file)) exam.extent++;
  for (; !is_explained && exam.extent <= EXTENT_ALL && goes_on(&exam); exam.extent++)
    is_explained = examine_within(&exam);
  trial_free(&exam.run);
  test->was_examined = is_explained || !trials_interrupted();
  test->is_unsteady &= test->was_examined;
  return exam.status;
}

int exploration_examine(exploration *self) {
  goal goals[MAX_EXAMINED];
  size_t count = 0;
  EACH_TEST (each, &self->suite)
    if (suite_status_of(&self->suite, each) == TEST_FLAKY && count < MAX_EXAMINED)
      goals[count++] = goal_of(each, each->fails_usually);
  int status = count ? shrink_tests(self, goals, count, EXTENT_TEST) : 0;
  for (size_t i = 0; i < count; i++) {
    if (!status && !trials_interrupted()) status = examine(self, &goals[i]);
    free(goals[i].shrunk);
  }
  return status;
}
