/* Schedules as values and as text. */
#include <errno.h>
#include <rondo.h>
#include <stdlib.h>
#include <string.h>

#include "support/seeded.h"
#include "support/test.h"

static rondo_schedule schedule, parsed;

static int parse(const char *token) { return rondo_schedule_parse(&parsed, token, strlen(token)); }

static void assert_parses_to_schedule(const char *token) {
  assert_ok(parse(token));
  assert_memory_equal(
      &parsed, &schedule,
      offsetof(rondo_schedule, decisions) + schedule.decision_count * sizeof(rondo_decision));
}

static void use_every_field(void) {
  rondo_schedule_init(&schedule);
  schedule.strategy = RONDO_STRATEGY_RANDOM;
  schedule.flags = RONDO_SCHEDULE_NO_SPLIT;
  schedule.seed = 300;
  schedule.max_delay = 25 * RONDO_MILLISECOND;
  schedule.length = 3;
  memcpy(schedule.trail, "\x01\x80\xff", 3);
  assert_ok(rondo_schedule_decide(&schedule, 0xfedcba98, RONDO_ALWAYS));
  assert_ok(rondo_schedule_decide(&schedule, 7, 200));
}

static void format_1_stays_as_it_is(void **state) {
  (void)state;
  static const char stored[] = "r1-yg0tr0n8rc0g60c0zw10e000034g365tvkz00vb47r";
  use_every_field();
  schedule.format = 1;
  assert_parses_to_schedule(stored);
  char *token = rondo_schedule_token(&schedule);
  assert_string_equal(token, stored);
  free(token);
}

static void format_2_stays_as_it_is(void **state) {
  (void)state;
  static const char stored[] = "r2-yg7ar0n8rc0g60c0zy5020g700001j81k2xdszg0hbc34";
  use_every_field();
  schedule.flags = RONDO_SCHEDULE_SPLIT | RONDO_SCHEDULE_LONG_DELAYS | RONDO_SCHEDULE_REAL_DATE;
  schedule.outcome = 138;
  char *token = rondo_schedule_token(&schedule);
  assert_string_equal(token, stored);
  assert_parses_to_schedule(stored);
  token[1] = '1';
  assert_int_equal(parse(token), -EBADMSG);
  free(token);
}

static void any_schedule_survives_its_token(void **state) {
  (void)state;
  uint64_t seed = 1;
  for (int round = 0; round < 300; round++) {
    rondo_schedule_init(&schedule);
    schedule.strategy = (rondo_strategy)seeded_below(&seed, RONDO_STRATEGY_RANDOM + 1);
    schedule.seed = (uint32_t)seeded_next(&seed) >> seeded_below(&seed, 32);
    schedule.max_delay = seeded_below(&seed, RONDO_LONGEST_MAX_DELAY / 1000) * 1000;
    for (uint64_t left = seeded_below(&seed, 20); left; left--) {
      uint64_t bits = seeded_next(&seed);
      assert_ok(rondo_schedule_decide(&schedule, (uint32_t)bits, (uint32_t)(bits >> 32) >> left));
    }
    char *token = rondo_schedule_token(&schedule);
    assert_parses_to_schedule(token);
    free(token);
  }
}

static void every_typing_error_and_cut_is_noticed(void **state) {
  (void)state;
  use_every_field();
  char *token = rondo_schedule_token(&schedule);
  for (size_t at = strlen("r1-"); token[at]; at++) {
    assert_int_equal(rondo_schedule_parse(&parsed, token, at), -EBADMSG);
    char right = token[at];
    for (const char *digit = "0123456789abcdefghjkmnpqrstvwxyz"; *digit; digit++) {
      token[at] = *digit;
      assert_int_equal(parse(token), *digit == right ? 0 : -EBADMSG);
    }
    token[at] = right;
  }
  free(token);
  assert_int_equal(parse("r3-00000000"), -ENOTSUP);
  assert_int_equal(parse("TOKEN"), -EINVAL);
}

static void a_full_schedule_still_has_a_token(void **state) {
  (void)state;
  rondo_schedule_init(&schedule);
  for (uint32_t key = 0; key < RONDO_MAX_DECISIONS; key++)
    assert_ok(rondo_schedule_decide(&schedule, key, RONDO_ALWAYS - 1));
  assert_int_equal(rondo_schedule_decide(&schedule, RONDO_MAX_DECISIONS, 1), -ENOSPC);
  assert_ok(rondo_schedule_decide(&schedule, 0, 1));
  char *token = rondo_schedule_token(&schedule);
  assert_parses_to_schedule(token);
  free(token);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(format_1_stays_as_it_is),
      cmocka_unit_test(format_2_stays_as_it_is),
      cmocka_unit_test(any_schedule_survives_its_token),
      cmocka_unit_test(every_typing_error_and_cut_is_noticed),
      cmocka_unit_test(a_full_schedule_still_has_a_token),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
