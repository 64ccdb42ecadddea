#include "loop_fixture.h"

static int set_up(void **state, const rondo_loop_options *options) {
  rondo_loop *loop = NULL;
  log_clear();
  assert_ok(rondo_loop_create(&loop, options));
  *state = loop;
  return 0;
}

int loop_setup(void **state) { return set_up(state, NULL); }

int virtual_loop_setup(void **state) {
  rondo_loop_options options = {.size = sizeof options, .flags = RONDO_LOOP_VIRTUAL_TIME};
  return set_up(state, &options);
}

int loop_teardown(void **state) {
  if (*state) assert_ok(rondo_loop_destroy(*state));
  return 0;
}
