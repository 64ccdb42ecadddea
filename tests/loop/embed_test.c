/* The loop inside another loop. */
#include <poll.h>
#include <unistd.h>

#include "support/connection.h"
#include "support/loop_fixture.h"

static bool readable(int fd, int milliseconds) {
  return poll(&(struct pollfd){fd, POLLIN, 0}, 1, milliseconds) == 1;
}

static void a_timer_started_between_turns_shows_in_the_descriptor_and_the_timeout(void **state) {
  int fd = rondo_loop_fd(*state);
  assert_false(readable(fd, 0));
  rondo_set_timeout(*state, 60000, log_text, "");
  assert_true(readable(fd, 0));
  rondo_run_turn(*state, false);
  assert_false(readable(fd, 0));
  assert_in_range(rondo_loop_timeout(*state), RONDO_SECOND, 61 * RONDO_SECOND);
  assert_false(readable(fd, 0));
}

static void a_turn_quiets_the_descriptor_of_a_loop_that_is_not_alive(void **state) {
  int fd = rondo_loop_fd(*state);
  assert_ok(rondo_cancel(*state, rondo_set_timeout(*state, 60000, log_text, "")));
  assert_int_equal(rondo_run_turn(*state, false), 0);
  assert_false(readable(fd, 0));
  rondo_set_immediate(*state, log_text, "");
  assert_true(readable(fd, 0));
}

static void log_read(void *unused, rondo_handle *stream, const char *data, ssize_t size) {
  (void)unused, (void)stream;
  log_event("%.*s", (int)size, data);
}

static void input_makes_the_descriptor_readable(void **state) {
  connection pair = connection_open(*state);
  connection_make_busy(&pair);
  rondo_read_start(pair.stream, log_read, NULL);
  int fd = rondo_loop_fd(*state);
  assert_int_equal(write(pair.peer, "hello", 5), 5);
  assert_true(readable(fd, 60000));
  rondo_run_turn(*state, false);
  assert_log("hello");
  assert_false(readable(fd, 0));
  close(pair.peer);
}

static void a_result_from_the_pool_makes_the_descriptor_readable(void **state) {
  int fd = rondo_loop_fd(*state);
  for (int i = 0; i < 200; i++) {
    assert_true(rondo_queue_work(*state, log_text, NULL, "work") > 0);
    while (rondo_run_turn(*state, false)) assert_true(readable(fd, 60000));
    assert_log("work");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      loop_test(a_timer_started_between_turns_shows_in_the_descriptor_and_the_timeout),
      loop_test(a_turn_quiets_the_descriptor_of_a_loop_that_is_not_alive),
      loop_test(input_makes_the_descriptor_readable),
      loop_test(a_result_from_the_pool_makes_the_descriptor_readable),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
