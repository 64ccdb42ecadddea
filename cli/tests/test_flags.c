#include "test_flags.h"

#include <stdio.h>
#include <stdlib.h>

#include "../message.h"
#include "../options.h"
#include "../trace/fields.h"
#include "records.h"

enum { EXIT_LEAKS = 1 };

void test_flags_choose(test_flags *flags, const subcommand *self, const char *id) {
  if (!*id) usage_error(self, "--test needs a file, or a test as in 'FILE > SUITE > NAME'");
  if (!flags->chosen) flags->chosen = json_array();
  json_array_append_new(flags->chosen, text_from(id));
}

int test_flags_begin(test_flags *flags) {
  int status = tests_choose(flags->chosen);
  if (status || !test_flags_given(flags)) return status;
  if (flags->leaks && setenv("RONDO_LEAKS", "1", 1) < 0) return environment_failure();
  status = tests_follow();
  return status ? status : records_create(&flags->records);
}

/* Maps each test's id to its leaks. */
static json_t *leaks_by_test(const json_t *records) {
  json_t *tests = json_object(), *record = NULL;
  size_t i = 0;
  json_array_foreach(records, i, record) {
    if (!field_is(record, "event", "leak")) continue;
    char *id = record_id(record);
    if (!json_object_get(tests, id)) json_object_set_new(tests, id, json_array());
    json_array_append(json_object_get(tests, id), record);
    free(id);
  }
  return tests;
}

static void print_leaks(const char *id, const json_t *leaks) {
  bool is_test = *text_field(json_array_get(leaks, 0), "name");
  fprintf(stderr, "rondo: %s%s left behind\n", id, is_test ? "" : ", outside its tests,");
  size_t i = 0;
  const json_t *leak = NULL;
  json_array_foreach(leaks, i, leak)
      fprintf(stderr, "  %s, made at %s\n", text_field(leak, "what"), text_field(leak, "place"));
}

static void print_leaks_as_json(const json_t *leaks) {
  size_t i = 0;
  json_t *leak = NULL, *left = json_array();
  json_array_foreach(leaks, i, leak) json_array_append_new(
      left,
      json_pack("{s:s, s:s}", "what", text_field(leak, "what"), "at", text_field(leak, "place")));
  leak = json_array_get(leaks, 0);
  json_t *line = json_pack("{s:s, s:s, s:s, s:i, s:s, s:s, s:o}", "rondo", "leaks", "time",
                           text_field(leak, "time"), "program", text_field(leak, "program"), "pid",
                           (int)number_field(leak, "pid"), "file", text_field(leak, "file"), "test",
                           text_field(leak, "name"), "left", left);
  char *text = json_dumps(line, JSON_COMPACT);
  if (text) fprintf(stderr, "%s\n", text);
  free(text);
  json_decref(line);
}

static bool report_leaks(const json_t *records) {
  json_t *tests = leaks_by_test(records);
  const char *id = NULL;
  const json_t *leaks = NULL;
  json_object_foreach(tests, id, leaks) {
    if (getenv("RONDO_JSON"))
      print_leaks_as_json(leaks);
    else
      print_leaks(id, leaks);
  }
  bool found = json_object_size(tests) > 0;
  json_decref(tests);
  return found;
}

static bool has_run(const json_t *records, const char *chosen) {
  bool found = false;
  size_t i = 0;
  const json_t *record = NULL;
  json_array_foreach(records, i, record) {
    if (!field_is(record, "event", "pass") && !field_is(record, "event", "fail")) continue;
    char *id = record_id(record);
    found |= id_contains(chosen, id);
    free(id);
  }
  return found;
}

static int report_unmatched(const json_t *records, const json_t *chosen) {
  int status = 0;
  size_t i = 0;
  const json_t *id = NULL;
  json_array_foreach(chosen, i, id) if (!has_run(records, json_string_value(id))) status =
      complain(EXIT_USAGE,
               "'%s' did not run; --test needs a file as a path from this directory, or "
               "'FILE > SUITE > NAME'",
               json_string_value(id));
  return status;
}

int test_flags_end(test_flags *flags, bool started) {
  json_t *records = records_take(flags->records);
  int status = 0;
  if (started && test_flags_given(flags) && !records_runner(records)) {
    complain(0, "%s did nothing, since the command ran no tests with " KNOWN_RUNNERS,
             flags->leaks ? "--leaks" : "--test");
  } else if (started) {
    status = report_unmatched(records, flags->chosen);
    if (report_leaks(records)) status = EXIT_LEAKS;
  }
  json_decref(records);
  json_decref(flags->chosen);
  *flags = (test_flags){0};
  return status;
}
