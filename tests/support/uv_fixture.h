/* For tests/uv/, whose programs run on the layer and on Debian's libuv. */
#ifndef SUPPORT_UV_FIXTURE_H
#define SUPPORT_UV_FIXTURE_H

#include <stdbool.h>

#include "../../uv/abi.h"
#include "event_log.h"

/* Debian's libuv lacks these, so a test that calls one starts with skip_without_rondo(). */
#pragma weak uv_metrics_info
#pragma weak uv_pipe_bind2
#pragma weak uv_pipe_connect2
#pragma weak uv_tcp_keepalive_ex
#pragma weak uv_udp_open_ex
#pragma weak uv_udp_try_send2

bool on_rondo(void);

#define skip_without_rondo() \
  do {                       \
    if (!on_rondo()) skip(); \
  } while (0)

/* `*state` is a fresh uv_loop_t, and the event log is empty. Afterwards the handles that are still
 * open are closed, so they must outlive the test function, and the loop must close. */
#define uv_test(test) cmocka_unit_test_setup_teardown(test, uv_fixture_setup, uv_fixture_teardown)

int uv_fixture_setup(void **state);
int uv_fixture_teardown(void **state);

/* Closes every handle, and runs the loop until they have closed. */
void close_all_handles(uv_loop_t *loop);

#endif
