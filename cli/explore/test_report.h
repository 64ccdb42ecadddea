/* The report by test: as text, as JSON and as JUnit's XML. */
#ifndef CLI_EXPLORE_TEST_REPORT_H
#define CLI_EXPLORE_TEST_REPORT_H

#include <stdio.h>

#include "exploration.h"

/* Such as "14 tests under Vitest: 3 flaky". */
void print_suite_summary(const suite *suite);

/* The flaky tests, and then those that always fail. */
void print_tests(const exploration *self);

/* What the report says under the name of a test that failed. */
void print_test_details(FILE *to, const exploration *self, const test *test);

json_t *tests_as_json(const exploration *self);

/* junit.c. These give 0, or an exit code after saying why. */
int junit_check(const char *path);
int junit_write(const exploration *self, const char *path);

#endif
