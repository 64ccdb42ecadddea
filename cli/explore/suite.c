#include "suite.h"

#include <rondo/private/tools.h>
#include <stdlib.h>

#include "../tests/records.h"
#include "../trace/growth.h"
#include "verdicts.h"

static test *find(const suite *self, const char *id) {
  const json_t *index = json_object_get(self->indices, id);
  return index ? &self->tests[json_integer_value(index)] : NULL;
}

static test *find_or_add(suite *self, const char *id, json_t *verdict) {
  test *found = find(self, id);
  if (found) return found;
  if (!self->indices) self->indices = json_object();
  json_object_set_new(self->indices, id, json_integer((json_int_t)self->count));
  self->tests = grown(self->tests, &self->capacity, self->count + 1, sizeof(test));
  self->tests[self->count] =
      (test){.id = strdup(id), .verdict = json_incref(verdict), .replayed = EXTENT_ALL};
  return &self->tests[self->count++];
}

void sample_set(sample *to, const trial *run) {
  rondo_world_destroy(to->world);
  json_decref(to->records);
  *to = (sample){0};
  if (run)
    *to = (sample){rondo_world_share(run->world), json_incref(run->records), run->number,
                   run->is_usual, run->hung};
}

/* Which run is kept must not depend on which ended first. */
static bool replaces(const trial *run, const sample *kept) {
  return !kept->world || kept->is_usual || (!run->is_usual && run->number < kept->number);
}

static void count_failure(test *test, json_t *verdict, const trial *run) {
  if (!test->failures++ || run->number < test->first_run) test->first_run = run->number;
  test->fails_usually |= run->is_usual;
  if (!test->last_failure.world || run->number > test->last_failure.number)
    sample_set(&test->last_failure, run);
  if (!replaces(run, &test->failure)) return;
  sample_set(&test->failure, run);
  json_decref(test->verdict);
  test->verdict = json_incref(verdict);
  free(test->token);
  test->token = trial_token(run);
  test->marks = trial_marks(run);
}

static void count_pass(test *test, const trial *run) {
  test->passes++;
  if (replaces(run, &test->pass)) sample_set(&test->pass, run);
}

void suite_add(suite *self, const trial *run) {
  const char *runner = records_runner(run->records), *id = NULL;
  if (runner && !self->runner) self->runner = strdup(runner);
  self->runs++;
  json_t *verdict = NULL;
  json_object_foreach(run->verdicts, id, verdict) {
    test *test = find_or_add(self, id, verdict);
    if (verdict_is_failure(verdict))
      count_failure(test, verdict, run);
    else
      count_pass(test, run);
  }
}

bool suite_finds_new_failure(const suite *self, const trial *run) {
  const char *id = NULL;
  const json_t *verdict = NULL;
  json_object_foreach(run->verdicts, id, verdict) {
    const test *known = find(self, id);
    if (verdict_is_failure(verdict) && !(known && known->failures)) return true;
  }
  return false;
}

static int compare_tests(const void *one, const void *other) {
  return strcmp(((const test *)one)->id, ((const test *)other)->id);
}

void suite_sort(suite *self) {
  if (!self->tests) return;
  qsort(self->tests, self->count, sizeof(test), compare_tests);
  for (size_t i = 0; i < self->count; i++)
    json_object_set_new(self->indices, self->tests[i].id, json_integer((json_int_t)i));
}

/* A test that only some runs reach may never pass, and still depend on the order. */
test_status suite_status_of(const suite *self, const test *test) {
  if (!test->failures) return TEST_PASSED;
  bool always = !test->passes && (test->fails_usually || test->failures == self->runs);
  return always ? TEST_FAILING : TEST_FLAKY;
}

size_t suite_count(const suite *self, test_status status) {
  size_t count = 0;
  EACH_TEST (each, self) count += suite_status_of(self, each) == status;
  return count;
}

const char *extent_id(extent extent, const test *test) {
  if (extent == EXTENT_ALL) return NULL;
  return extent == EXTENT_FILE ? text_field(test->verdict, "file") : test->id;
}

bool test_is_counted(const test *test) {
  return test->failures || json_object_get(test->verdict, "isTest");
}

size_t suite_count_tests(const suite *self) {
  size_t count = 0;
  EACH_TEST (each, self) count += test_is_counted(each);
  return count;
}

void suite_drop_samples(suite *self) {
  EACH_TEST (each, self) {
    sample_set(&each->failure, NULL);
    sample_set(&each->last_failure, NULL);
    sample_set(&each->pass, NULL);
  }
}

void suite_free(suite *self) {
  EACH_TEST (each, self) {
    free(each->id);
    json_decref(each->verdict);
    free(each->token);
    free(each->reason);
  }
  free(self->tests);
  free(self->runner);
  json_decref(self->indices);
}
