/* A fresh loop and an empty event log for each test. */
#ifndef SUPPORT_LOOP_FIXTURE_H
#define SUPPORT_LOOP_FIXTURE_H

#include <rondo.h>

#include "event_log.h"

/* `*state` is the rondo_loop. The test fails if the loop cannot be destroyed afterwards. A test
 * that destroys it itself sets `*state` to NULL. */
#define loop_test(test) cmocka_unit_test_setup_teardown(test, loop_setup, loop_teardown)

int loop_setup(void **state);
int loop_teardown(void **state);

#endif
