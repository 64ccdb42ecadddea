#include "loop_fixture.h"

int loop_setup(void **state) {
  rondo_loop *loop = NULL;
  log_clear();
  assert_ok(rondo_loop_create(&loop, NULL));
  *state = loop;
  return 0;
}

int loop_teardown(void **state) {
  if (*state) assert_ok(rondo_loop_destroy(*state));
  return 0;
}
