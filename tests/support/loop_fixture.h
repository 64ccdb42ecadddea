/* A fresh loop and an empty event log for each test. */
#ifndef SUPPORT_LOOP_FIXTURE_H
#define SUPPORT_LOOP_FIXTURE_H

#include <rondo.h>

#include "event_log.h"

/* `*state` is the rondo_loop. The test fails if the loop cannot be destroyed afterwards. A test
 * that destroys it itself sets `*state` to NULL. */
#define loop_test(test) cmocka_unit_test_setup_teardown(test, loop_setup, loop_teardown)

/* The same on the virtual clock, where waits take no time and a busy machine delays nothing. It has
 * a poll of its own, so a test of how the back ends wait needs the real one. */
#define virtual_loop_test(test) \
  { #test " (virtual clock)", test, virtual_loop_setup, loop_teardown, NULL }

int loop_setup(void **state);
int virtual_loop_setup(void **state);
int loop_teardown(void **state);

#endif
