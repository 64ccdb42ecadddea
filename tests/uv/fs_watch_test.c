#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/temp_dir.h"
#include "support/uv_fixture.h"

static uv_fs_event_t event;
static uv_fs_poll_t poller;

static void log_change(uv_fs_event_t *handle, const char *name, int events, int status) {
  assert_ptr_equal(handle, &event);
  assert_int_equal(status, 0);
  log_event("%s:%s%s", name, events & UV_RENAME ? "r" : "", events & UV_CHANGE ? "c" : "");
}

static void events_have_libuvs_names_and_flags(void **state) {
  const char *path = temp_path("dir");
  assert_ok(mkdir(path, 0700));
  assert_ok(uv_fs_event_init(*state, &event));
  assert_int_equal(uv_fs_event_start(&event, log_change, temp_path("missing"), 0), UV_ENOENT);
  assert_ok(uv_fs_event_start(&event, log_change, path, 0));
  assert_int_equal(uv_fs_event_start(&event, log_change, path, 0), UV_EINVAL);
  assert_ok(unlink(temp_file("dir/file", "x")));
  assert_ok(chmod(path, 0755));
  assert_ok(rmdir(path));
  uv_run(*state, UV_RUN_ONCE);
  assert_log("file:r file:c file:r dir:rc dir:r dir:r");
  assert_true(uv_is_active((uv_handle_t *)&event));
  uv_close((uv_handle_t *)&event, NULL);
  assert_int_equal(uv_fs_event_stop(&event), 0);
}

static void getpath_gives_the_size_that_it_needs(void **state) {
  char path[100];
  size_t size = sizeof path, length = strlen(temp_dir());
  assert_ok(uv_fs_event_init(*state, &event));
  assert_int_equal(uv_fs_event_getpath(&event, path, &size), UV_EINVAL);
  assert_int_equal(size, 0);
  assert_ok(uv_fs_event_start(&event, log_change, temp_dir(), 0));
  size = length;
  assert_int_equal(uv_fs_event_getpath(&event, path, &size), UV_ENOBUFS);
  assert_int_equal(size, length + 1);
  assert_ok(uv_fs_event_getpath(&event, path, &size));
  assert_int_equal(size, length);
  assert_string_equal(path, temp_dir());
}

static void create_then_stop(uv_fs_poll_t *handle, int status, const uv_stat_t *before,
                             const uv_stat_t *now) {
  log_event("%s:%d>%d", status ? uv_err_name(status) : "ok", (int)before->st_size,
            (int)now->st_size);
  assert_ok(status ? rename(temp_file("next", "abc"), temp_path("polled"))
                   : uv_fs_poll_stop(handle));
}

static void a_poll_sees_a_file_appear(void **state) {
  char path[100];
  size_t size = sizeof path;
  assert_ok(uv_fs_poll_init(*state, &poller));
  assert_ok(uv_fs_poll_start(&poller, create_then_stop, temp_path("polled"), 0));
  assert_int_equal(uv_fs_poll_start(&poller, NULL, "ignored", 1), 0);
  assert_ok(uv_fs_poll_getpath(&poller, path, &size));
  assert_string_equal(path, temp_path("polled"));
  assert_int_equal(uv_run(*state, UV_RUN_DEFAULT), 0);
  assert_log("ENOENT:0>0 ok:0>3");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      uv_test(events_have_libuvs_names_and_flags),
      uv_test(getpath_gives_the_size_that_it_needs),
      uv_test(a_poll_sees_a_file_appear),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
