/* The tests of a command, over all its runs. */
#ifndef CLI_EXPLORE_SUITE_H
#define CLI_EXPLORE_SUITE_H

#include "trial.h"

/* How much of the suite runs with a test. */
typedef enum extent { EXTENT_TEST, EXTENT_FILE, EXTENT_ALL } extent;

/* A run that is kept to be shrunk. Many tests may share one. */
typedef struct sample {
  rondo_world *world; /* NULL if there is none */
  json_t *records;
  int number;
  bool is_usual, hung;
} sample;

typedef struct test {
  char *id;
  json_t *verdict; /* of a run in which it failed, or else of any */
  unsigned passes, failures;
  int first_run; /* in which it failed */
  bool fails_usually;
  sample failure, pass; /* the earliest; but the usual run only if there is no other */
  unsigned marks;       /* of `failure` */
  sample last_failure;  /* in case that one came by chance, as from a server that was slow */

  /* How to make it fail again. */
  char *token;
  extent replayed;
  char *reason;       /* lines; "" if it needs no change of the order; NULL if none was found */
  bool explains_pass; /* the reason is that of a pass, and the token the usual order */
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

/* The id for --test, or NULL. */
const char *extent_id(extent extent, const test *test);

/* Without the files and suites, which count only when they fail. */
size_t suite_count_tests(const suite *self);
bool test_is_counted(const test *test);

/* Makes `to` a sample of `run`, or of none for NULL. */
void sample_set(sample *to, const trial *run);

/* Their worlds are files, which must not stay behind. */
void suite_drop_samples(suite *self);
void suite_free(suite *self);

#define EACH_TEST(each, suite) \
  for (test * (each) = (suite)->tests; (each) != (suite)->tests + (suite)->count; (each)++)

#endif
