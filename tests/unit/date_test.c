/* Which midnight a schedule's run begins before. */
#include "schedule/date.h"

#include <time.h>

#include "support/test.h"

static rondo_time utc(int year, int month, int day, int hour) {
  struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day, .tm_hour = hour};
  return (rondo_time)timegm(&date) * RONDO_SECOND;
}

static void the_end_of_a_day_is_never_that_of_a_month(void **state) {
  (void)state;
  assert_int_equal(date_midnight_after(utc(2026, 12, 30, 9), false, false), utc(2026, 12, 31, 0));
  assert_int_equal(date_midnight_after(utc(2026, 12, 31, 9), false, false), utc(2027, 1, 2, 0));
  assert_int_equal(date_midnight_after(utc(2027, 2, 28, 9), false, false), utc(2027, 3, 2, 0));
  assert_int_equal(date_midnight_after(utc(2028, 2, 28, 9), false, false), utc(2028, 2, 29, 0));
}

static void the_end_of_a_year_is_the_next_one(void **state) {
  (void)state;
  assert_int_equal(date_midnight_after(utc(2026, 1, 1, 0), true, false), utc(2027, 1, 1, 0));
  assert_int_equal(date_midnight_after(utc(2026, 12, 31, 23), true, false), utc(2027, 1, 1, 0));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_end_of_a_day_is_never_that_of_a_month),
      cmocka_unit_test(the_end_of_a_year_is_the_next_one),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
