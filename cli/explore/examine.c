/* Finds, for each flaky test, the least that makes it fail again: few tests, and few decisions. */
#include <errno.h>
#include <stdlib.h>

#include "../tests/records.h"
#include "exploration.h"
#include "verdicts.h"
#include "words.h"

enum { MAX_EXAMINED = 20, MAX_TRIALS = 40, MAX_HUNG_TRIALS = 6 };

typedef struct examination {
  exploration *self;
  test *test;
  int status;
} examination;

/* A test that needs an earlier one fails alone too, but seldom at the same assertion. */
static bool fails_alike(const test *test, const trial *run) {
  const json_t *verdict = json_object_get(run->verdicts, test->id);
  return verdict_is_failure(verdict) &&
         field_is(verdict, "place", text_field(test->verdict, "place"));
}

/* Gives 1 if the test failed, and a negative errno if the run did not end. */
static int run_test(examination *exam, trial *run, const rondo_schedule *schedule, unsigned flags) {
  exploration *self = exam->self;
  progress_show(self, "shrinking");
  exam->status = trial_run(run, &self->command, schedule, flags, self->limits);
  return run->done ? fails_alike(exam->test, run) : -EINTR;
}

static int still_fails(void *exam, const rondo_schedule *schedule) {
  trial run = {0};
  int result = run_test(exam, &run, schedule, 0);
  trial_free(&run);
  return result;
}

static void keep_replay(test *test, const trial *run, const char *replayed) {
  static rondo_schedule schedule;
  rondo_world_get_schedule(run->world, &schedule);
  free(test->token);
  test->token = rondo_schedule_token(&schedule);
  test->replayed = replayed;
  test->is_unsteady = false;
}

/* Runs just what the report will tell the user to run. */
static bool explain(examination *exam, const rondo_schedule *schedule, const char *replayed) {
  test *test = exam->test;
  trial run = {0};
  bool fails = run_test(exam, &run, schedule, RONDO_WORLD_PLACES | RONDO_WORLD_NOTES) > 0;
  if (fails) {
    keep_replay(test, &run, replayed);
    free(test->reason);
    FILE *text = open_memstream(&test->reason, &(size_t){0});
    if (text) print_explanation(text, run.world, "");
    if (text) fclose(text);
  }
  trial_free(&run);
  return fails;
}

/* Gives true once there is no more to learn by running more of the suite. */
static bool examine_within(examination *exam, const char *replayed) {
  static rondo_schedule shrunk;
  test *test = exam->test;
  json_t *ids = replayed ? json_pack("[s]", replayed) : NULL;
  exam->status = tests_choose(ids);
  json_decref(ids);
  trial run = {0};
  bool fails = !exam->status && run_test(exam, &run, test->schedule, 0) > 0;
  if (fails && !test->reason) keep_replay(test, &run, replayed);
  unsigned trials = run.hung ? MAX_HUNG_TRIALS : MAX_TRIALS;
  if (fails && test->fails_usually && !test->reason) test->reason = strdup("");
  if (fails && !test->fails_usually && !rondo_shrink(&shrunk, run.world, trials, still_fails, exam))
    explain(exam, &shrunk, replayed);
  trial_free(&run);
  return fails;
}

static int examine(exploration *self, test *test) {
  examination exam = {self, test, 0};
  const char *file = text_field(test->verdict, "file");
  const char *widths[] = {test->id, file, NULL};
  test->is_unsteady = true;
  for (size_t i = !*text_field(test->verdict, "name"); i < sizeof widths / sizeof widths[0]; i++)
    if (examine_within(&exam, widths[i]) || exam.status || trials_interrupted()) break;
  test->was_examined = !trials_interrupted();
  test->is_unsteady &= test->was_examined;
  return exam.status;
}

int exploration_examine(exploration *self) {
  int status = 0;
  unsigned examined = 0;
  EACH_TEST (each, &self->suite) {
    test_status found = suite_status_of(&self->suite, each);
    if (found == TEST_FLAKY && !status && !trials_interrupted() && examined++ < MAX_EXAMINED)
      status = examine(self, each);
  }
  return status ? status : tests_choose(NULL);
}
