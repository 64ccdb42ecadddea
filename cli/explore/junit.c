/* --junit: the report in the XML that CI services read. Each test is one case, over all runs. */
#include <errno.h>
#include <stdlib.h>

#include "../message.h"
#include "../trace/fields.h"
#include "test_report.h"

/* XML has no way to write most control characters, U+FFFE or U+FFFF. */
static void print_escaped(FILE *to, const char *text) {
  for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
    bool is_noncharacter = at[0] == 0xef && at[1] == 0xbf && at[2] >= 0xbe;
    if (is_noncharacter || (*at < ' ' && *at != '\n' && *at != '\t'))
      fputs("\xef\xbf\xbd", to);
    else if (strchr("&<>\"", *at))
      fprintf(to, "&#%d;", *at);
    else
      fputc(*at, to);
    if (is_noncharacter) at += 2;
  }
}

static void print_attribute(FILE *to, const char *name, const char *value) {
  fprintf(to, " %s=\"", name);
  print_escaped(to, value);
  fputc('"', to);
}

/* `details` may have any bytes that the command printed. */
static void print_case(FILE *to, const char *file, const char *name, const char *type,
                       const char *message, const char *details) {
  fputs("    <testcase", to);
  print_attribute(to, "classname", *file ? file : "rondo explore");
  print_attribute(to, "name", name);
  if (*file) print_attribute(to, "file", file);
  if (!type) {
    fputs("/>\n", to);
    return;
  }
  fputs(">\n      <failure", to);
  print_attribute(to, "type", type);
  print_attribute(to, "message", message);
  fputc('>', to);
  json_t *text = text_from(details);
  print_escaped(to, json_string_value(text));
  json_decref(text);
  fputs("</failure>\n    </testcase>\n", to);
}

static void print_test(FILE *to, const exploration *self, const test *test) {
  static const char *const types[] = {[TEST_FLAKY] = "flaky", [TEST_FAILING] = "failing"};
  const char *name = text_field(test->verdict, "name");
  char *details = NULL;
  FILE *text = test->failures ? open_memstream(&details, &(size_t){0}) : NULL;
  if (text) print_test_details(text, self, test);
  if (text) fclose(text);
  print_case(to, text_field(test->verdict, "file"), *name ? name : "outside its tests",
             types[suite_status_of(&self->suite, test)], text_field(test->verdict, "message"),
             details ? details : "");
  free(details);
}

/* One more case stands for what went wrong in no test. */
static void print_command(FILE *to, const exploration *self) {
  char *details = NULL;
  FILE *text = open_memstream(&details, &(size_t){0});
  if (text) print_outcomes(text, self);
  if (text) fclose(text);
  print_case(to, "", "the command",
             !outcomes_raise_alarm(self) ? NULL
             : self->outcome_count > 1   ? "flaky"
                                         : "failing",
             self->outcome_count > 1 ? "The runs ended in several ways" : "Every run failed",
             details ? details : "");
  free(details);
}

static void print_suites(FILE *to, const exploration *self) {
  const suite *suite = &self->suite;
  bool alarm = outcomes_raise_alarm(self), has_command = alarm || !self->by_test;
  size_t tests = suite_count_tests(suite) + has_command;
  size_t failures = suite->count - suite_count(suite, TEST_PASSED) + alarm;
  fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", to);
  fprintf(to, "<testsuites tests=\"%zu\" failures=\"%zu\">\n", tests, failures);
  fprintf(to, "  <testsuite name=\"rondo explore\" tests=\"%zu\" failures=\"%zu\" errors=\"0\">\n",
          tests, failures);
  EACH_TEST (each, suite)
    if (test_is_counted(each)) print_test(to, self, each);
  if (has_command) print_command(to, self);
  fputs("  </testsuite>\n</testsuites>\n", to);
}

static int cannot_write(const char *path) {
  return complain(EXIT_USAGE, "cannot write %s: %s", path, strerror(errno));
}

int junit_check(const char *path) {
  FILE *to = fopen(path, "ae");
  return to && fclose(to) == 0 ? 0 : cannot_write(path);
}

int junit_write(const exploration *self, const char *path) {
  FILE *to = fopen(path, "we");
  if (!to) return cannot_write(path);
  print_suites(to, self);
  bool failed = ferror(to);
  return fclose(to) == 0 && !failed ? 0 : cannot_write(path);
}
