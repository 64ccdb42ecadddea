/* How each test ended in one run. */
#ifndef CLI_EXPLORE_VERDICTS_H
#define CLI_EXPLORE_VERDICTS_H

#include <jansson.h>
#include <stdbool.h>

#include "../trace/fields.h"

/* Maps each test's id to one "pass" or "fail" record (../tests/records.h), with "isTest" unless it
 * is a file or a suite. Of tests with the same name, one that failed stands for all. `cut_short` is
 * the message for a test that never ended, or NULL to leave those out. */
json_t *verdicts_from(json_t *records, const char *cut_short);

static inline bool verdict_is_failure(const json_t *verdict) {
  return field_is(verdict, "event", "fail");
}

bool verdicts_have_failure(json_t *verdicts, bool only_tests);

/* Whether a test failed in the one run and not in the other. */
bool verdicts_have_other_failure(json_t *verdicts, const json_t *others);

#endif
