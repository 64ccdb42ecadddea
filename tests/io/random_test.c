#include <errno.h>
#include <string.h>

#include "support/loop_fixture.h"

static void log_status(void *loop, int status) {
  log_event("%s:%d", rondo_phase_name(rondo_loop_phase(loop)), status);
}

static void every_byte_is_filled_and_no_more(void **state) {
  static char bytes[1 << 20];
  const char zeros[16] = {0};
  size_t size = sizeof bytes - sizeof zeros;
  assert_ok(rondo_random(*state, bytes, size, log_status, *state));
  assert_ok(rondo_run(*state));
  assert_log("poll:0");
  assert_null(memmem(bytes, size, zeros, sizeof zeros));
  assert_memory_equal(bytes + size, zeros, sizeof zeros);
}

static void two_fills_differ(void **state) {
  char first[32] = "", second[32] = "";
  assert_ok(rondo_random_fill(first, sizeof first));
  assert_ok(rondo_random_fill(second, sizeof second));
  assert_memory_not_equal(first, second, sizeof first);
  assert_ok(rondo_random_fill(NULL, 0));
  assert_int_equal(rondo_random(*state, NULL, 1, log_status, NULL), -EINVAL);
}

int main(void) {
  const struct CMUnitTest tests[] = {loop_test(every_byte_is_filled_and_no_more),
                                     loop_test(two_fills_differ)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
