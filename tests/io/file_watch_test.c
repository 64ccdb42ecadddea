#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/child.h"
#include "support/loop_fixture.h"
#include "support/temp_dir.h"

static void log_change(void *label, const char *name, unsigned events) {
  log_event("%s%s:%s%s%s", (char *)label, name, events & RONDO_FILE_RENAMED ? "r" : "",
            events & RONDO_FILE_CHANGED ? "c" : "", events & RONDO_FILE_IS_DIR ? "d" : "");
}

static rondo_handle *watch(rondo_loop *loop, const char *path, rondo_file_watch_fn fn,
                           void *context) {
  rondo_handle *handle = NULL;
  assert_ok(rondo_file_watch_create(loop, &handle, fn, context));
  assert_ok(rondo_file_watch_start(handle, path));
  return handle;
}

/* The kernel queues an event before the call that causes it returns. */
static void deliver(rondo_loop *loop) { assert_ok(rondo_run_turn(loop, true)); }

static void a_directory_reports_its_entries(void **state) {
  assert_ok(mkdir(temp_path("dir"), 0700));
  rondo_handle *handle = watch(*state, temp_path("dir"), log_change, "");
  assert_string_equal(rondo_file_watch_path(handle), temp_path("dir"));
  temp_file("dir/a", "x");
  assert_ok(rename(temp_path("dir/a"), temp_path("dir/b")));
  assert_ok(mkdir(temp_path("dir/sub"), 0700));
  temp_file("dir/sub/unseen", "x");
  assert_ok(chmod(temp_path("dir/sub"), 0755));
  deliver(*state);
  assert_log("a:r a:c a:r b:r sub:rd sub:cd");
  assert_ok(rondo_file_watch_stop(handle));
  assert_null(rondo_file_watch_path(handle));
  assert_false(rondo_loop_alive(*state));
}

static void watches_of_one_file_run_in_order_and_stop_alone(void **state) {
  const char *path = temp_file("shared", "");
  rondo_handle *first = watch(*state, path, log_change, "1-");
  watch(*state, path, log_change, "2-");
  assert_ok(chmod(path, 0600));
  deliver(*state);
  assert_log("1-shared:c 2-shared:c");
  assert_ok(rondo_file_watch_stop(first));
  assert_ok(chmod(path, 0640));
  deliver(*state);
  assert_log("2-shared:c");
}

static rondo_handle *handles[2];

static void close_both(void *label, const char *name, unsigned events) {
  for (int i = 0; i < 2; i++) assert_ok(rondo_close(handles[i], NULL, NULL));
  log_change(label, name, events);
}

static void a_callback_may_close_any_watch(void **state) {
  const char *path = temp_file("closed", "");
  for (int i = 0; i < 2; i++) handles[i] = watch(*state, path, close_both, "");
  temp_file("closed", "x");
  assert_ok(rondo_run(*state));
  assert_log("closed:c");
}

static void restart(void *path, const char *name, unsigned events) {
  log_change("", name, events);
  assert_ok(rondo_file_watch_stop(handles[0]));
  assert_ok(rondo_file_watch_start(handles[0], path));
}

static void restarting_from_the_callback_loses_no_event(void **state) {
  const char *path = temp_path("restarted");
  assert_ok(mkdir(path, 0700));
  handles[0] = watch(*state, path, restart, (void *)path);
  temp_file("restarted/a", "");
  temp_file("restarted/b", "");
  deliver(*state);
  assert_log("a:r b:r");
}

static void many_watches_each_get_their_own_events(void **state) {
  for (int i = 0; i < 100; i++) {
    char name[16];
    (void)snprintf(name, sizeof name, "n%d", i);
    watch(*state, temp_file(name, ""), log_change, "");
  }
  assert_ok(chmod(temp_path("n99"), 0600));
  assert_ok(chmod(temp_path("n3"), 0600));
  deliver(*state);
  assert_log("n99:c n3:c");
}

static void stop_if_missed(void *loop, const char *name, unsigned events) {
  (void)name;
  if (events & RONDO_FILE_MISSED) rondo_stop(loop);
}

static void lost_events_are_reported(void **state) {
  char text[32] = "";
  int setting = open("/proc/sys/fs/inotify/max_queued_events", O_RDONLY);
  if (read(setting, text, sizeof text - 1) > 6) skip();
  close(setting);
  assert_ok(mkdir(temp_path("flood"), 0700));
  const char *paths[] = {temp_file("flood/a", ""), temp_file("flood/b", "")};
  watch(*state, temp_path("flood"), stop_if_missed, *state);
  for (long i = strtol(text, NULL, 10); i >= 0; i--) assert_ok(chmod(paths[i % 2], 0600));
  assert_int_equal(rondo_run(*state), 1);
}

static void watch_in_child(void *loop) {
  assert_ok(rondo_loop_revive(loop));
  assert_ok(chmod(temp_path("forked"), 0600));
  deliver(loop);
  assert_log("forked:c");
  assert_ok(rondo_loop_destroy(loop));
}

static void parent_and_child_both_keep_a_watch(void **state) {
  watch(*state, temp_file("forked", ""), log_change, "");
  assert_ok(rondo_run_turn(*state, false));
  assert_child_passes(watch_in_child, *state);
  deliver(*state);
  assert_log("forked:c");
}

static void a_watch_that_cannot_start_says_why(void **state) {
  rondo_handle *handle = watch(*state, temp_dir(), log_change, "");
  assert_int_equal(rondo_file_watch_start(handle, temp_dir()), -EALREADY);
  assert_int_equal(rondo_file_poll_stop(handle), -EINVAL);
  assert_ok(rondo_file_watch_stop(handle));
  assert_int_equal(rondo_file_watch_start(handle, temp_path("missing")), -ENOENT);
  assert_false(rondo_is_active(handle));
}

/* Each step is one change to the file, so that a stat cannot see half of it. */
static void step_through_life(void *step, int status, const rondo_stat *before,
                              const rondo_stat *now) {
  log_event("%s:%d>%d", status ? strerrorname_np(-status) : "ok", (int)before->size,
            (int)now->size);
  int number = (*(int *)step)++;
  const char *path = temp_path("polled");
  if (number < 2) assert_ok(rename(temp_file("next", number ? "12345" : "12"), path));
  if (number == 2) assert_ok(unlink(path));
  if (number == 3) assert_ok(rondo_close(handles[0], NULL, NULL));
}

static void a_poll_reports_each_change_and_each_new_error(void **state) {
  int step = 0;
  assert_ok(rondo_file_poll_create(*state, &handles[0], step_through_life, &step));
  assert_int_equal(rondo_file_poll_start(handles[0], "x", 0), -EINVAL);
  assert_ok(rondo_file_poll_start(handles[0], temp_path("polled"), RONDO_MILLISECOND));
  assert_string_equal(rondo_file_poll_path(handles[0]), temp_path("polled"));
  while (step < 4) deliver(*state);
  assert_ok(rondo_run(*state));
  assert_log("ENOENT:0>0 ok:0>2 ok:2>5 ENOENT:5>0");
}

static void log_poll(void *context, int status, const rondo_stat *before, const rondo_stat *now) {
  (void)context, (void)before, (void)now;
  log_event("%d", status);
}

static void a_poll_is_silent_while_nothing_changes(void **state) {
  assert_ok(rondo_file_poll_create(*state, &handles[0], log_poll, NULL));
  assert_ok(rondo_file_poll_start(handles[0], temp_file("still", ""), 1000));
  for (int turn = 0; turn < 20; turn++) deliver(*state);
  assert_ok(rondo_unref(handles[0]));
  assert_ok(rondo_file_poll_stop(handles[0]));
  assert_ok(rondo_run(*state));
  assert_log("");
}

static void a_poll_closes_after_the_stats_that_it_abandoned(void **state) {
  assert_ok(rondo_file_poll_create(*state, &handles[0], log_poll, NULL));
  for (int i = 0; i < 300; i++) {
    assert_ok(rondo_file_poll_stop(handles[0]));
    assert_ok(rondo_file_poll_start(handles[0], temp_path("missing"), RONDO_SECOND));
  }
  assert_ok(rondo_close(handles[0], log_text, "closed"));
  while (!*log_contents()) deliver(*state);
  assert_log("closed");
  assert_false(rondo_loop_alive(*state));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      loop_test(a_directory_reports_its_entries),
      loop_test(watches_of_one_file_run_in_order_and_stop_alone),
      loop_test(a_callback_may_close_any_watch),
      loop_test(restarting_from_the_callback_loses_no_event),
      loop_test(many_watches_each_get_their_own_events),
      loop_test(lost_events_are_reported),
      loop_test(parent_and_child_both_keep_a_watch),
      loop_test(a_watch_that_cannot_start_says_why),
      loop_test(a_poll_reports_each_change_and_each_new_error),
      loop_test(a_poll_is_silent_while_nothing_changes),
      loop_test(a_poll_closes_after_the_stats_that_it_abandoned),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
