#include <signal.h>
#include <sys/resource.h>

#include "support/uv_fixture.h"

static uv_signal_t handle;

static void log_signal(uv_signal_t *caught, int signal) {
  log_event("%s", signal == SIGUSR1 && caught->signum == signal ? "usr1" : "wrong");
}

static void a_one_shot_handle_stops_after_one_signal(void **state) {
  assert_ok(uv_signal_init(*state, &handle));
  assert_ok(uv_signal_start_oneshot(&handle, log_signal, SIGUSR1));
  raise(SIGUSR1);
  assert_int_equal(uv_run(*state, UV_RUN_DEFAULT), 0);
  assert_log("usr1");
  assert_int_equal(handle.signum, 0);
}

static void starting_again_keeps_a_signal_that_was_caught(void **state) {
  assert_ok(uv_signal_init(*state, &handle));
  assert_ok(uv_signal_start(&handle, NULL, SIGUSR1));
  raise(SIGUSR1);
  assert_ok(uv_signal_start(&handle, log_signal, SIGUSR1));
  assert_int_equal(uv_signal_start(&handle, log_signal, 0), UV_EINVAL);
  uv_run(*state, UV_RUN_ONCE);
  assert_log("usr1");
  assert_int_equal(uv_signal_start(&handle, log_signal, SIGKILL), UV_EINVAL);
  assert_false(uv_is_active((uv_handle_t *)&handle));
}

/* Node programs add and remove a listener for SIGPIPE to make it fatal again. */
static void the_last_stop_leaves_the_default_disposition(void **state) {
  signal(SIGUSR2, SIG_IGN);
  assert_ok(uv_signal_init(*state, &handle));
  assert_ok(uv_signal_start(&handle, log_signal, SIGUSR2));
  assert_ok(uv_signal_stop(&handle));
  assert_ptr_equal(signal(SIGUSR2, SIG_DFL), SIG_DFL);
}

static void a_process_without_descriptors_can_start_to_wait_for_a_signal(void **state) {
  struct rlimit limit;
  assert_ok(getrlimit(RLIMIT_NOFILE, &limit));
  assert_ok(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max}));
  int error = uv_signal_init(*state, &handle);
  if (!error) error = uv_signal_start_oneshot(&handle, log_signal, SIGUSR1);
  assert_ok(setrlimit(RLIMIT_NOFILE, &limit));
  assert_ok(error);
  raise(SIGUSR1);
  uv_run(*state, UV_RUN_DEFAULT);
  assert_log("usr1");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      uv_test(a_process_without_descriptors_can_start_to_wait_for_a_signal),
      uv_test(a_one_shot_handle_stops_after_one_signal),
      uv_test(starting_again_keeps_a_signal_that_was_caught),
      uv_test(the_last_stop_leaves_the_default_disposition),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
