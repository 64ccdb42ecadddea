/* The tests of a command, over all its runs. */
#ifndef CLI_EXPLORE_SUITE_H
#define CLI_EXPLORE_SUITE_H

#include "trial.h"

typedef struct test {
  char *id;
  json_t *verdict; /* of the run that stands for its failures, or else of any */
  unsigned passes, failures;

  /* Of that run: the usual one if it failed there, or else the earliest. */
  int run;
  bool fails_usually;
  rondo_schedule *schedule;
  unsigned marks;
  int first_run; /* in which it failed */

  /* How to make it fail again. */
  char *token;
  const char *replayed; /* the id to give to --test, or NULL if it needs the whole command */
  char *reason;         /* lines; "" if it needs no change of the order; NULL if none was found */
  bool was_examined;
  bool is_unsteady; /* it passed under the schedule with which it had failed */
} test;

typedef struct suite {
  char *runner; /* NULL if no known one has run */
  test *tests;
  size_t count, capacity;
  json_t *indices; /* by id */
  unsigned runs;
} suite;

typedef enum test_status { TEST_PASSED, TEST_FLAKY, TEST_FAILING } test_status;

void suite_add(suite *self, const trial *run);

/* Whether a test failed in this run that has failed in none before. */
bool suite_finds_new_failure(const suite *self, const trial *run);

/* By id, so that the report does not depend on which process ended first. */
void suite_sort(suite *self);

test_status suite_status_of(const suite *self, const test *test);
size_t suite_count(const suite *self, test_status status);

/* Without the files and suites, which count only when they fail. */
size_t suite_count_tests(const suite *self);
bool test_is_counted(const test *test);

void suite_free(suite *self);

#define EACH_TEST(each, suite) \
  for (test * (each) = (suite)->tests; (each) != (suite)->tests + (suite)->count; (each)++)

#endif
