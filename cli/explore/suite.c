#include "suite.h"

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
  self->tests[self->count] = (test){.id = strdup(id), .verdict = json_incref(verdict)};
  return &self->tests[self->count++];
}

static void count_failure(test *test, json_t *verdict, const trial *run) {
  bool is_first = !test->failures++;
  if (is_first || run->number < test->first_run) test->first_run = run->number;
  if (!is_first && !run->is_usual && (test->fails_usually || test->run < run->number)) return;
  json_decref(test->verdict);
  test->verdict = json_incref(verdict);
  test->run = run->number;
  test->fails_usually = run->is_usual;
  if (is_first) test->schedule = grown(NULL, &(size_t){0}, 1, sizeof *test->schedule);
  rondo_world_get_schedule(run->world, test->schedule);
  free(test->token);
  test->token = rondo_schedule_token(test->schedule);
  rondo_world_report report = {.size = sizeof report};
  rondo_world_get_report(run->world, &report);
  test->marks = report.marks;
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
      test->passes++;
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

bool test_is_counted(const test *test) {
  return test->failures || json_object_get(test->verdict, "isTest");
}

size_t suite_count_tests(const suite *self) {
  size_t count = 0;
  EACH_TEST (each, self) count += test_is_counted(each);
  return count;
}

void suite_free(suite *self) {
  EACH_TEST (each, self) {
    free(each->id);
    json_decref(each->verdict);
    free(each->schedule);
    free(each->token);
    free(each->reason);
  }
  free(self->tests);
  free(self->runner);
  json_decref(self->indices);
}
