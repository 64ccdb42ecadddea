/* --test and --leaks: the flags of rondo run and rondo trace that concern a test runner. */
#ifndef CLI_TESTS_TEST_FLAGS_H
#define CLI_TESTS_TEST_FLAGS_H

#include <jansson.h>
#include <stdbool.h>

#include "../subcommand.h"

typedef struct test_flags {
  json_t *chosen; /* the ids that --test gave, or NULL */
  bool leaks;
  char *records;
} test_flags;

/* Reads a value of --test. It reports a wrong one, and exits. */
void test_flags_choose(test_flags *flags, const subcommand *self, const char *id);

static inline bool test_flags_given(const test_flags *flags) {
  return flags->chosen || flags->leaks;
}

/* Before the command starts. Gives 0, or an exit code after saying why. */
int test_flags_begin(test_flags *flags);

/* After it has ended, or has failed to start. Names the leaks, and each --test that matched
 * nothing. Gives the exit code for a command that succeeded. */
int test_flags_end(test_flags *flags, bool started);

#endif
