/* Loops, timers, hooks and what all handles share. */
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "support/child.h"
#include "support/temp_dir.h"
#include "support/uv_fixture.h"

#define LOGGER(type) \
  static void log_##type(uv_##type##_t *handle) { log_text(handle->data); }
LOGGER(timer)
LOGGER(idle)
LOGGER(prepare)
LOGGER(check)
LOGGER(async)
LOGGER(handle)

static uv_timer_t timers[3] = {{.data = "a"}, {.data = "b"}, {.data = "c"}};

static void start_timer(uv_loop_t *loop, int which, uv_timer_cb callback, uint64_t timeout) {
  assert_ok(uv_timer_init(loop, &timers[which]));
  assert_ok(uv_timer_start(&timers[which], callback, timeout, 0));
}

static void the_phases_run_in_order(void **state) {
  static uv_idle_t idle = {.data = "idle"};
  static uv_prepare_t prepare = {.data = "prepare"};
  static uv_check_t checks[2] = {{.data = "check-1"}, {.data = "check-2"}};
  static uv_async_t async = {.data = "poll"};
  for (int i = 0; i < 2; i++) {
    uv_check_init(*state, &checks[i]);
    uv_check_start(&checks[i], log_check);
    start_timer(*state, i, log_timer, 0);
    uv_close((uv_handle_t *)&timers[i], log_handle);
  }
  uv_async_init(*state, &async, log_async);
  uv_async_send(&async);
  uv_prepare_init(*state, &prepare);
  uv_prepare_start(&prepare, log_prepare);
  uv_idle_init(*state, &idle);
  uv_idle_start(&idle, log_idle);
  assert_int_equal(uv_run(*state, UV_RUN_NOWAIT), 1);
  assert_log("idle prepare poll check-2 check-1 b a");
}

static void timers_count_from_uv_now_and_keep_their_fields(void **state) {
  uint64_t now = uv_now(*state);
  uv_sleep(3);
  start_timer(*state, 0, log_timer, 2);
  start_timer(*state, 1, log_timer, 1);
  start_timer(*state, 2, log_timer, 2);
  uv_timer_start(&timers[0], log_timer, 2, 0);
  assert_int_equal(timers[0].timeout, now + 2);
  assert_int_equal(uv_timer_get_due_in(&timers[1]), 1);
  assert_ok(uv_run(*state, UV_RUN_NOWAIT));
  assert_log("b c a");
  assert_false(uv_is_active((uv_handle_t *)&timers[0]));
}

static void a_wait_lasts_whole_milliseconds_from_uv_now(void **state) {
  assert_ok(uv_timer_init(*state, &timers[0]));
  for (int i = 0; i < 20; i++) {
    uint64_t start = uv_hrtime();
    uv_update_time(*state);
    uv_timer_start(&timers[0], log_timer, 50, 0);
    assert_in_range(uv_backend_timeout(*state), 0, 50);
    uv_timer_start(&timers[0], log_timer, 1, 0);
    assert_ok(uv_run(*state, UV_RUN_ONCE));
    assert_true(uv_hrtime() / 1000000 > start / 1000000);
  }
  uv_timer_start(&timers[0], log_timer, UINT64_MAX, 0);
  assert_int_equal(uv_backend_timeout(*state), INT32_MAX);
}

static void repeat_twice(uv_timer_t *timer) {
  log_event("%d", uv_is_active((uv_handle_t *)timer));
  uv_timer_set_repeat(timer, 0);
}

static void a_repeating_timer_is_restarted_before_its_callback(void **state) {
  assert_ok(uv_timer_init(*state, &timers[0]));
  assert_int_equal(uv_timer_again(&timers[0]), UV_EINVAL);
  uv_timer_start(&timers[0], repeat_twice, 0, 1);
  uv_run(*state, UV_RUN_DEFAULT);
  assert_log("1 0");
}

static void an_unreferenced_handle_does_not_keep_the_loop_alive(void **state) {
  static uv_async_t async;
  uv_async_init(*state, &async, NULL);
  start_timer(*state, 0, log_timer, 100000);
  uv_unref((uv_handle_t *)&async);
  assert_true(uv_loop_alive(*state));
  uv_unref((uv_handle_t *)&timers[0]);
  assert_false(uv_has_ref((uv_handle_t *)&timers[0]));
  assert_ok(uv_run(*state, UV_RUN_DEFAULT));
  assert_int_equal(uv_loop_close(*state), UV_EBUSY);
}

static void close_and_add(uv_handle_t *handle, void *unused) {
  (void)unused;
  log_text(handle->data);
  if (handle == (uv_handle_t *)&timers[0]) start_timer(handle->loop, 2, log_timer, 0);
  uv_close(handle, NULL);
}

static void a_walk_visits_the_handles_that_were_there(void **state) {
  start_timer(*state, 0, log_timer, 0);
  start_timer(*state, 1, log_timer, 0);
  uv_walk(*state, close_and_add, NULL);
  uv_run(*state, UV_RUN_DEFAULT);
  assert_log("a b c");
}

static void run_nested(uv_timer_t *timer) {
  start_timer(timer->loop, 1, log_timer, 1);
  while (uv_is_active((uv_handle_t *)&timers[1])) uv_run(timer->loop, UV_RUN_ONCE);
  log_timer(timer);
}

/* libuv forbids this, but the deasync package does it. */
static void a_callback_may_run_its_loop(void **state) {
  start_timer(*state, 0, run_nested, 0);
  uv_run(*state, UV_RUN_DEFAULT);
  assert_log("b a");
}

static void run_in_the_child(void *loop) {
  uv_run(loop, UV_RUN_DEFAULT);
  assert_log("a");
}

static void a_daemon_may_use_its_loop_without_uv_loop_fork(void **state) {
  skip_without_rondo();
  start_timer(*state, 0, log_timer, 1);
  assert_child_passes(run_in_the_child, *state);
}

static void log_poll(uv_poll_t *handle, int status, int events) {
  log_event("%d %d", status, events);
  uv_poll_stop(handle);
}

static void an_embedder_sees_a_polled_descriptor_and_a_send(void **state) {
  static uv_poll_t watch;
  static uv_async_t async = {.data = "sent"};
  int ends[2];
  assert_ok(pipe(ends));
  uv_async_init(*state, &async, log_async);
  assert_ok(uv_poll_init(*state, &watch, ends[0]));
  assert_ok(uv_poll_start(&watch, UV_READABLE, log_poll));
  assert_int_equal(watch.io_watcher.fd, ends[0]);
  struct pollfd backend = {uv_backend_fd(*state), POLLIN, 0};
  uv_run(*state, UV_RUN_NOWAIT);
  assert_int_equal(poll(&backend, 1, 0), 0);
  assert_int_equal(write(ends[1], "x", 1), 1);
  assert_int_equal(poll(&backend, 1, 0), 1);
  uv_run(*state, UV_RUN_NOWAIT);
  uv_async_send(&async);
  assert_int_equal(poll(&backend, 1, 0), 1);
  uv_run(*state, UV_RUN_NOWAIT);
  assert_log("0 1 sent");
}

static void log_stat(uv_fs_t *request) {
  log_event("%zd", request->result);
  uv_fs_req_cleanup(request);
}

/* It may be waiting already, with a timeout from before the call. The later stats run inline. */
static void an_embedder_sees_a_file_operation_that_was_started_between_turns(void **state) {
  struct pollfd backend = {uv_backend_fd(*state), POLLIN, 0};
  static uv_async_t async;
  uv_async_init(*state, &async, NULL);
  int fd = open(temp_file("embedded", ""), O_RDONLY);
  for (int i = 0; i < 3; i++) {
    uv_fs_t request;
    uv_run(*state, UV_RUN_NOWAIT);
    assert_ok(uv_fs_fstat(*state, &request, fd, log_stat));
    assert_int_equal(poll(&backend, 1, 60000), 1);
    uv_run(*state, UV_RUN_ONCE);
    assert_log("0");
  }
  close(fd);
}

static void stop_loop(uv_timer_t *timer) {
  uv_stop(timer->loop);
  log_event("stop_flag:%u", timer->loop->stop_flag);
}

static void do_nothing(uv_work_t *work) { (void)work; }

static void a_program_can_drive_the_loop_by_its_public_fields(void **state) {
  uv_loop_t *loop = *state;
  uv_work_t work;
  start_timer(loop, 0, stop_loop, 1);
  start_timer(loop, 1, log_timer, 100000);
  assert_int_equal(loop->active_handles, 2);
  uv_unref((uv_handle_t *)&timers[1]);
  assert_ok(uv_queue_work(loop, &work, do_nothing, NULL));
  assert_int_equal(loop->active_handles, 1);
  assert_int_equal(loop->active_reqs.count, 1);
  while (loop->active_handles || loop->active_reqs.count) uv_run(loop, UV_RUN_ONCE);
  assert_log("stop_flag:1");
  assert_int_equal(loop->stop_flag, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      uv_test(a_program_can_drive_the_loop_by_its_public_fields),
      uv_test(the_phases_run_in_order),
      uv_test(timers_count_from_uv_now_and_keep_their_fields),
      uv_test(a_wait_lasts_whole_milliseconds_from_uv_now),
      uv_test(a_repeating_timer_is_restarted_before_its_callback),
      uv_test(an_unreferenced_handle_does_not_keep_the_loop_alive),
      uv_test(a_walk_visits_the_handles_that_were_there),
      uv_test(a_callback_may_run_its_loop),
      uv_test(a_daemon_may_use_its_loop_without_uv_loop_fork),
      uv_test(an_embedder_sees_a_polled_descriptor_and_a_send),
      uv_test(an_embedder_sees_a_file_operation_that_was_started_between_turns),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
