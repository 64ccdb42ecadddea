/* The library's rows of docs/limits.md that no test of their own subject reaches. */
#include <errno.h>
#include <rondo.h>
#include <stdlib.h>
#include <string.h>

#include "base/slab.h"
#include "loop/ticket.h"
#include "support/test.h"

static void a_full_slab_refuses_while_its_indexes_still_fit_an_id(void **state) {
  (void)state;
  slab full = {.size = 64, .used = (1U << ID_INDEX_BITS) - SLAB_FIRST_CHUNK};
  assert_null(slab_take(&full));
  assert_int_equal(full.used, 268435440);
}

static void a_full_schedule_refuses_more_and_has_a_token_that_fits_an_argument(void **state) {
  (void)state;
  enum { LONGEST_ARGUMENT = 128 * 1024 };
  static rondo_schedule schedule, again;
  rondo_schedule_init(&schedule);
  for (uint32_t key = 0; key < RONDO_MAX_DECISIONS; key++)
    assert_ok(rondo_schedule_decide(&schedule, key, RONDO_ALWAYS - 1));
  assert_int_equal(rondo_schedule_decide(&schedule, RONDO_MAX_DECISIONS, 1), -ENOSPC);
  assert_ok(rondo_schedule_decide(&schedule, 0, 1));

  char *token = rondo_schedule_token(&schedule);
  assert_in_range(strlen(token), 1, LONGEST_ARGUMENT - 1);
  assert_ok(rondo_schedule_parse(&again, token, strlen(token)));
  assert_memory_equal(&schedule, &again, sizeof schedule);
  free(token);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_full_slab_refuses_while_its_indexes_still_fit_an_id),
      cmocka_unit_test(a_full_schedule_refuses_more_and_has_a_token_that_fits_an_argument),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
