#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/loop_fixture.h"

/* The compiler must keep a frame for each function that makes something. */
#define MAKER static __attribute__((noinline))

static void log_reason(void *context, const rondo_reason *reason) {
  (void)context;
  log_event("[%.*s|%.*s]", (int)strcspn(reason->what, ",:"), reason->what,
            (int)strcspn(reason->where, " "), reason->where);
}

static void assert_reasons(rondo_loop *loop, int count, const char *expected) {
  log_clear();
  assert_int_equal(rondo_why_alive(loop, log_reason, NULL), count);
  assert_log(expected);
  assert_int_equal(rondo_loop_alive(loop), count > 0);
}

static void nothing(void *context) { (void)context; }

static void on_connection(void *context, rondo_handle *stream, int status) {
  (void)context, (void)status, (void)stream;
}

MAKER rondo_handle *start_server(rondo_loop *loop) {
  rondo_address address;
  rondo_handle *server;
  assert_ok(rondo_address_parse(&address, "127.0.0.1", 0));
  assert_ok(rondo_tcp_listen(loop, &server, &address, 0, on_connection, NULL));
  return server;
}

MAKER rondo_id start_interval(rondo_loop *loop) {
  rondo_id id = rondo_set_interval(loop, 5000, nothing, NULL);
  assert_true(id > 0);
  return id;
}

static void each_thing_is_listed_with_its_maker_while_it_counts(void **state) {
  rondo_loop *loop = *state;
  assert_ok(rondo_remember_places(loop));
  assert_reasons(loop, 0, "");
  rondo_handle *server = start_server(loop);
  rondo_id interval = start_interval(loop);
  assert_reasons(loop, 2,
                 "[tcp server on 127.0.0.1|start_server] [interval of 5.00 s|start_interval]");
  assert_ok(rondo_unref(server));
  assert_reasons(loop, 1, "[interval of 5.00 s|start_interval]");
  assert_ok(rondo_set_ref(loop, interval, false));
  assert_reasons(loop, 0, "");
  assert_ok(rondo_close(server, NULL, NULL));
  assert_reasons(loop, 1, "[close|]");
  assert_ok(rondo_run(loop));
  assert_reasons(loop, 0, "");
}

static void finished(void *context, int status) { (void)context, (void)status; }

MAKER void start_work(rondo_loop *loop) {
  assert_true(rondo_queue_work(loop, nothing, finished, NULL) > 0);
}

static void operations_are_listed_until_their_callback(void **state) {
  rondo_loop *loop = *state;
  start_work(loop);
  assert_ok(rondo_remember_places(loop));
  start_work(loop);
  assert_reasons(loop, 2, "[work in the pool|start_work] [operation|]");
  assert_ok(rondo_run(loop));
  assert_reasons(loop, 0, "");
}

static void a_write_without_a_callback_is_not_listed_once_it_has_ended(void **state) {
  rondo_loop *loop = *state;
  rondo_handle *pair[2];
  assert_ok(rondo_remember_places(loop));
  assert_ok(rondo_unix_pair(loop, pair, 0));
  assert_true(rondo_write(pair[0], "x", 1, NULL, NULL) >= 0);
  assert_true(rondo_shutdown(pair[0], NULL, NULL) >= 0);
  assert_ok(rondo_run(loop));
  assert_reasons(loop, 0, "");
}

static void places_outlast_the_sweeping_of_finished_ones(void **state) {
  rondo_loop *loop = *state;
  assert_ok(rondo_remember_places(loop));
  start_server(loop);
  start_interval(loop);
  for (int i = 0; i < 1000; i++) {
    rondo_set_immediate(loop, nothing, NULL);
    assert_int_equal(rondo_run_turn(loop, false), 1);
  }
  assert_reasons(loop, 2,
                 "[tcp server on 127.0.0.1|start_server] [interval of 5.00 s|start_interval]");
}

static const char *printed(rondo_loop *loop, int (*print)(rondo_loop *, int)) {
  static char text[16384];
  int ends[2];
  assert_ok(pipe(ends));
  assert_ok(print(loop, ends[1]));
  ssize_t size = read(ends[0], text, sizeof text - 1);
  assert_true(size > 0);
  text[size] = '\0';
  close(ends[0]);
  assert_int_equal(print(loop, ends[1]), -EPIPE); /* and no SIGPIPE */
  close(ends[1]);
  return text;
}

static void many_from_one_place_are_printed_as_one_line(void **state) {
  assert_non_null(strstr(printed(*state, rondo_print_why_alive), "nothing that keeps it alive"));
  assert_ok(rondo_remember_places(*state));
  for (int i = 0; i < 100; i++) start_interval(*state);
  assert_non_null(
      strstr(printed(*state, rondo_print_why_alive),
             "is kept alive by:\n  interval of 5.00 s and 99 more, made at start_interval ("));
}

static void places_past_the_fiftieth_are_only_counted(void **state) {
  assert_ok(rondo_remember_places(*state));
#define FOUR(call) call, call, call, call
  FOUR((FOUR((FOUR(rondo_set_timeout(*state, 5000, nothing, NULL))))));
  assert_non_null(strstr(printed(*state, rondo_print_why_alive), "and 14 more from other places"));
}

static void statistics_count_turns_callbacks_and_time(void **state) {
  rondo_loop *loop = *state;
  for (int i = 0; i < 3; i++) rondo_set_immediate(loop, nothing, NULL);
  assert_ok(rondo_run(loop));
  assert_non_null(strstr(printed(loop, rondo_print_stats),
                         "turns:           1\n  callbacks:       3 (timers 0, pending 0, idle 0, "
                         "prepare 0, poll 0, check 3, close 0)\n"));
  usleep(2000);
  rondo_metrics metrics = {.size = sizeof metrics};
  assert_ok(rondo_loop_metrics(loop, &metrics));
  assert_int_equal(metrics.time_idle, 0);
  assert_true(metrics.time_busy >= 2 * RONDO_MILLISECOND);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      loop_test(each_thing_is_listed_with_its_maker_while_it_counts),
      loop_test(operations_are_listed_until_their_callback),
      loop_test(a_write_without_a_callback_is_not_listed_once_it_has_ended),
      loop_test(places_outlast_the_sweeping_of_finished_ones),
      loop_test(many_from_one_place_are_printed_as_one_line),
      loop_test(places_past_the_fiftieth_are_only_counted),
      loop_test(statistics_count_turns_callbacks_and_time),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
