/* A filter that the program adds while it runs, and that kills for calls which libuv never makes.
 */
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support/child.h"
#include "support/filter.h"
#include "support/temp_dir.h"
#include "support/uv_fixture.h"

static void expect_success(uv_fs_t *request) {
  assert_ok(request->result);
  uv_fs_req_cleanup(request);
}

static void drain(uv_poll_t *poll, int status, int events) {
  (void)events;
  assert_ok(status);
  assert_int_equal(read(*(int *)poll->data, (char[1]){0}, 1), 1);
}

static void stay_busy(uv_idle_t *idle) { (void)idle; }

/* Enough of each for rondo to run files inline and to open its ring. */
static void exercise(uv_loop_t *loop, int pipe_end) {
  const char *path = temp_path("read");
  int fd = open(path, O_RDONLY);
  for (int i = 0; i < 4; i++) {
    uv_fs_t request;
    uv_buf_t buffer = uv_buf_init((char[1]){0}, 1);
    assert_ok(uv_fs_stat(loop, &request, path, expect_success));
    assert_ok(uv_run(loop, UV_RUN_DEFAULT));
    assert_ok(uv_fs_read(loop, &request, fd, &buffer, 1, -1, expect_success));
    assert_ok(uv_run(loop, UV_RUN_DEFAULT));
  }
  uv_idle_t busy;
  uv_idle_init(loop, &busy);
  uv_idle_start(&busy, stay_busy);
  for (int turn = 0; turn < 1000; turn++) {
    if (turn % 400 == 0) assert_int_equal(write(pipe_end, "x", 1), 1);
    uv_run(loop, UV_RUN_NOWAIT);
  }
  uv_close((uv_handle_t *)&busy, NULL);
  uv_run(loop, UV_RUN_DEFAULT);
}

static void add_filter_midway(void *unused) {
  (void)unused;
  uv_loop_t loop;
  uv_poll_t poll;
  int ends[2];
  assert_ok(uv_loop_init(&loop));
  assert_ok(pipe(ends));
  assert_ok(uv_poll_init(&loop, &poll, ends[0]));
  poll.data = &ends[0];
  assert_ok(uv_poll_start(&poll, UV_READABLE, drain));
  uv_unref((uv_handle_t *)&poll);
  exercise(&loop, ends[1]);
  filter_newer_calls();
  exercise(&loop, ends[1]);
  _exit(0);
}

static void a_program_survives_a_filter_that_it_adds_late(void **state) {
  skip_if_emulated("seccomp filters");
  (void)state;
  temp_file("read", "some text");
  assert_child_passes(add_filter_midway, NULL);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_program_survives_a_filter_that_it_adds_late),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
