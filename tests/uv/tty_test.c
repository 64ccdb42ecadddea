#include <fcntl.h>
#include <pty.h>
#include <string.h>
#include <unistd.h>

#include "support/temp_dir.h"
#include "support/uv_fixture.h"

static uv_tty_t tty;

static bool echoes(int fd) {
  struct termios settings;
  assert_ok(tcgetattr(fd, &settings));
  return settings.c_lflag & ECHO;
}

static void a_terminal_is_reopened_made_raw_and_reset(void **state) {
  int master, slave, width, height;
  assert_ok(openpty(&master, &slave, NULL, NULL, &(struct winsize){.ws_row = 24, .ws_col = 91}));
  int shared = dup(slave);
  assert_ok(uv_tty_init(*state, &tty, slave, 0));
  assert_int_not_equal(tty.io_watcher.fd, slave);
  assert_true(fcntl(slave, F_GETFL) & O_NONBLOCK);
  assert_false(fcntl(shared, F_GETFL) & O_NONBLOCK);
  assert_ok(uv_tty_get_winsize(&tty, &width, &height));
  assert_true(width == 91 && height == 24);

  assert_ok(uv_tty_set_mode(&tty, UV_TTY_MODE_RAW));
  assert_false(echoes(shared));
  assert_ok(uv_tty_reset_mode());
  assert_true(echoes(shared));
  assert_ok(uv_tty_set_mode(&tty, UV_TTY_MODE_IO));
  close_all_handles(*state);
  if (on_rondo()) assert_true(echoes(shared)); /* Debian's libuv is too old for this */
  close(shared);
  close(slave);
  close(master);
}

static void only_a_terminal_that_cannot_be_reopened_blocks(void **state) {
  enum { BLOCKING_WRITES = 0x100000 };
  static uv_tty_t sides[2];
  int master, slave;
  memset(sides, 0xff, sizeof sides);
  assert_ok(openpty(&master, &slave, NULL, NULL, NULL));
  assert_ok(uv_tty_init(*state, &sides[0], master, 0));
  assert_ok(uv_tty_init(*state, &sides[1], slave, 0));
  assert_true(sides[0].flags & BLOCKING_WRITES && !(fcntl(master, F_GETFL) & O_NONBLOCK));
  assert_false(sides[1].flags & BLOCKING_WRITES);
  close(slave);
}

static void a_file_is_refused_and_a_pipe_has_no_modes(void **state) {
  int file = open(temp_file("file", ""), O_RDONLY), ends[2];
  assert_int_equal(uv_tty_init(*state, &tty, file, 0), UV_EINVAL);
  assert_int_equal(uv_tty_init(*state, &tty, -1, 0), UV_EINVAL);
  assert_ok(pipe(ends));
  assert_ok(uv_tty_init(*state, &tty, ends[0], 0));
  assert_int_equal(uv_tty_set_mode(&tty, UV_TTY_MODE_RAW), UV_ENOTTY);
  close(ends[1]);
  close(file);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      uv_test(a_terminal_is_reopened_made_raw_and_reset),
      uv_test(only_a_terminal_that_cannot_be_reopened_blocks),
      uv_test(a_file_is_refused_and_a_pipe_has_no_modes),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
