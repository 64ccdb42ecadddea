#include <errno.h>
#include <fcntl.h>
#include <rondo/private/layer.h>
#include <unistd.h>

#include "support/loop_fixture.h"
#include "support/temp_dir.h"

static void log_events(void *unused, unsigned events) {
  (void)unused;
  log_event("%s%s%s", events & RONDO_READABLE ? "r" : "", events & RONDO_WRITABLE ? "w" : "",
            events & RONDO_HANG_UP ? "h" : "");
}

static void a_ready_descriptor_is_reported_in_every_turn(void **state) {
  int ends[2];
  rondo_handle *watch;
  assert_ok(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
  assert_ok(rondo_watch_create(*state, &watch, ends[0], log_events, NULL));
  assert_ok(rondo_watch_set(watch, RONDO_READABLE));
  for (int turn = 0; turn < 500; turn++) rondo_run_turn(*state, false);
  assert_int_equal(write(ends[1], "x", 1), 1);
  rondo_run_turn(*state, false);
  rondo_run_turn(*state, false);
  assert_ok(rondo_watch_set(watch, RONDO_READABLE | RONDO_WRITABLE));
  rondo_run_turn(*state, false);
  close(ends[1]);
  rondo_run_turn(*state, false);
  assert_ok(rondo_watch_set(watch, 0));
  assert_ok(rondo_run(*state));
  assert_log("r r rw rwh");
  assert_ok(close(ends[0]));
}

static void what_cannot_be_watched_is_refused(void **state) {
  int ends[2], file = open("/proc/self/exe", O_RDONLY);
  rondo_handle *first, *second;
  assert_int_equal(rondo_watch_create(*state, &first, file, log_events, NULL), -EPERM);
  close(file);
  assert_int_equal(rondo_watch_create(*state, &first, file, log_events, NULL), -EBADF);
  assert_ok(pipe(ends));
  assert_ok(rondo_watch_create(*state, &first, ends[0], log_events, NULL));
  assert_ok(rondo_watch_create(*state, &second, ends[0], log_events, NULL));
  assert_ok(rondo_watch_set(first, RONDO_READABLE));
  assert_int_equal(rondo_watch_set(second, RONDO_READABLE), -EEXIST);
  assert_ok(rondo_watch_set(first, 0));
  assert_ok(rondo_watch_set(second, RONDO_READABLE));
}

static void log_read(void *unused, rondo_handle *stream, const char *data, ssize_t size) {
  (void)unused, (void)stream;
  log_event("%.*s", size ? (int)size : 3, size ? data : "end");
}

static void a_stream_on_a_regular_file_is_always_ready(void **state) {
  rondo_handle *stream;
  assert_ok(rondo_stream_create(*state, &stream, RONDO_KIND_PIPE));
  assert_ok(
      rondo_stream_open(stream, open(temp_file("text", "hello"), O_RDONLY), RONDO_STREAM_READABLE));
  assert_ok(rondo_read_start(stream, log_read, NULL));
  assert_ok(rondo_run(*state));
  assert_log("hello end");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      loop_test(a_ready_descriptor_is_reported_in_every_turn),
      loop_test(what_cannot_be_watched_is_refused),
      loop_test(a_stream_on_a_regular_file_is_always_ready),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
