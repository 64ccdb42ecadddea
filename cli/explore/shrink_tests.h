/* Shrinks the schedules of several tests in the same runs, since starting a runner takes far longer
 * than most tests do. */
#ifndef CLI_EXPLORE_SHRINK_TESTS_H
#define CLI_EXPLORE_SHRINK_TESTS_H

#include "exploration.h"

typedef struct goal {
  test *test;
  const sample *from;
  bool is_pass;           /* the test is to pass; otherwise to fail as it did */
  rondo_schedule *shrunk; /* the result, for the caller to free; NULL if nothing met the goal */
} goal;

bool goal_is_met(const goal *goal, const trial *run);

/* Gives 0, or an exit code after saying why. */
int shrink_tests(exploration *self, goal *goals, size_t count, extent extent);

#endif
