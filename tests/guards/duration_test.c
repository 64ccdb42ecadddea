#include "duration.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "support/test.h"

#define MS RONDO_MILLISECOND

static void assert_reads(const char *text, rondo_time expected) {
  rondo_time duration = 1;
  const char *problem = duration_parse(text, &duration);
  if (problem) fail_msg("'%s' %s", text, problem);
  if (duration != expected) fail_msg("'%s' is %" PRIu64 " ns", text, duration);
}

static void a_tenth_of_a_second_reads_the_same_however_it_is_typed(void **state) {
  (void)state;
  static const char *const texts[] = {
      "100",           "100ms",          "0.1s",        ".1s",
      "0,1s",          "0,100s",         "100 ms",      " 100ms\r\n",
      "100MS",         "100msec",        "+100",        "0100",
      "100.",          "100.0",          "1e2",         "1E-1s",
      "0.1 seconds",   "100\u00a0ms",    "100\u202fms", "100_000us",
      "100000\u00b5s", "100000 \u03bcs", "100000000ns", "100 Milliseconds"};
  for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++) assert_reads(texts[i], 100 * MS);
}

static void parts_add_up(void **state) {
  (void)state;
  assert_reads("0", 0);
  assert_reads("1m30s", 90000 * MS);
  assert_reads("1 h 1 min 1.5 s", 3661500 * MS);
}

static void fractions_are_exact(void **state) {
  (void)state;
  for (unsigned ms = 0; ms < 3000; ms++) {
    char text[16];
    snprintf(text, sizeof text, "%u.%03us", ms / 1000, ms % 1000);
    assert_reads(text, ms * MS);
  }
}

static void what_is_wrong_is_named(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"", "not a duration"},       {"ms", "not a duration"},
      {"--", "not a duration"},     {"-", "not a duration"},
      {"node", "not a duration"},   {"inf", "not a duration"},
      {"1.2.3s", "not a duration"}, {"1 000", "not a duration"},
      {"1:30", "not a duration"},   {"-5ms", "negative"},
      {"1,000ms", "comma"},         {"100mb", "unknown unit"},
      {"0x10", "unknown unit"},     {"1m30", "unit after each"},
      {"1s1s", "falling order"},    {"1e99999", "longer than a year"},
      {"0.1ns", "shorter than"}};
  for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
    rondo_time duration = 7;
    const char *problem = duration_parse(cases[i][0], &duration);
    if (!problem || !strstr(problem, cases[i][1]))
      fail_msg("'%s' %s", cases[i][0], problem ? problem : "was accepted");
    assert_int_equal(duration, 7);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_tenth_of_a_second_reads_the_same_however_it_is_typed),
      cmocka_unit_test(parts_add_up),
      cmocka_unit_test(fractions_are_exact),
      cmocka_unit_test(what_is_wrong_is_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
