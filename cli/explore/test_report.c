#include "test_report.h"

#include <stdlib.h>

#include "../trace/fields.h"
#include "excerpt.h"
#include "replay_command.h"
#include "words.h"

void print_suite_summary(const suite *suite) {
  size_t tests = suite_count_tests(suite), flaky = suite_count(suite, TEST_FLAKY),
         failing = suite_count(suite, TEST_FAILING);
  printf("%zu test%s under %s: ", tests, tests == 1 ? "" : "s", suite->runner);
  if (flaky) printf("%zu flaky%s", flaky, failing ? ", " : "");
  if (failing) printf("%zu always failing", failing);
  if (!flaky && !failing) fputs("none failed", stdout);
}

static void print_reason(FILE *to, const test *test) {
  if (test->reason && *test->reason) {
    fputs(test->explains_pass ? "  It fails in the usual order, and passes when\n"
                              : "  It fails when\n",
          to);
    for (const char *line = test->reason; *line; line = strchr(line, '\n') + 1)
      fprintf(to, "    %.*s\n", (int)strcspn(line, "\n"), line);
    return;
  }
  fputs("  No reason was found", to);
  if (!test->was_examined) {
    fputs(trials_interrupted() ? ", since the search was interrupted.\n"
                               : ", since only the first flaky tests are examined.\n",
          to);
  } else if (test->is_unsteady) {
    fputs(
        ": it passed when its order was tried again, so the replay may pass too. It depends on "
        "what a schedule does not control: ",
        to);
    print_uncontrolled(to, test->marks);
    fputs(".\n", to);
  } else {
    fputs(test->fails_usually ? ": it fails in the usual order, and passes only in some others.\n"
          : test->reason      ? ": the replay fails in the usual order too. The test may need one "
                                "that runs before it, or depend on what a schedule does not control.\n"
                              : ": the failure went away when its schedule was made simpler.\n",
          to);
  }
}

void print_test_details(FILE *to, const exploration *self, const test *test) {
  const char *place = text_field(test->verdict, "place");
  bool is_flaky = suite_status_of(&self->suite, test) == TEST_FLAKY;
  fprintf(to, "  Failed in %u of %u runs", test->failures, test->failures + test->passes);
  if (is_flaky) fprintf(to, ", first in run %d", test->first_run + 1);
  fprintf(to, "%s%s\n", *place ? ", at " : "", place);
  print_message(to, text_field(test->verdict, "message"));
  if (!is_flaky) return;
  if (self->by_test) print_reason(to, test);
  char *command = replay_command(&self->command, test->token, extent_id(test->replayed, test));
  fprintf(to, "  Replay: %s\n", command);
  free(command);
}

static void print_with_status(const exploration *self, test_status status, const char *title) {
  EACH_TEST (each, &self->suite) {
    if (suite_status_of(&self->suite, each) != status) continue;
    printf("\n%s: %s%s\n", title, each->id,
           *text_field(each->verdict, "name") ? "" : ", outside its tests");
    print_test_details(stdout, self, each);
  }
}

void print_tests(const exploration *self) {
  print_with_status(self, TEST_FLAKY, "Flaky");
  print_with_status(self, TEST_FAILING, "Always fails");
}

static json_t *test_as_json(const exploration *self, const test *test) {
  const json_t *verdict = test->verdict;
  char *command = replay_command(&self->command, test->token, extent_id(test->replayed, test));
  json_t *made =
      json_pack("{s:s, s:s, s:s, s:i, s:i, s:i, s:s, s:O?, s:o, s:s, s:o}", "file",
                text_field(verdict, "file"), "name", text_field(verdict, "name"), "status",
                suite_status_of(&self->suite, test) == TEST_FLAKY ? "flaky" : "failing", "runs",
                test->failures + test->passes, "failures", test->failures, "firstRun",
                test->first_run + 1, "message", text_field(verdict, "message"), "place",
                json_object_get(verdict, "place"), "reason", reason_as_json(test->reason),
                "schedule", test->token, "replay", text_from(command));
  if (test->explains_pass) json_object_set_new(made, "failsUsually", json_true());
  if (test->is_unsteady) json_object_set_new(made, "unsteady", json_true());
  free(command);
  return made;
}

json_t *tests_as_json(const exploration *self) {
  json_t *tests = json_array();
  EACH_TEST (each, &self->suite)
    if (each->failures) json_array_append_new(tests, test_as_json(self, each));
  return tests;
}
