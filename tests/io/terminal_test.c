#include <errno.h>
#include <fcntl.h>
#include <pty.h>
#include <signal.h>
#include <unistd.h>

#include "support/loop_fixture.h"

static int master, slave;

/* Replaces the last test's pseudo-terminal. */
static rondo_handle *open_terminal(rondo_loop *loop) {
  if (master) close(master), close(slave);
  assert_ok(openpty(&master, &slave, NULL, NULL, &(struct winsize){.ws_row = 24, .ws_col = 91}));
  rondo_handle *terminal;
  assert_ok(rondo_terminal_open(loop, &terminal, slave));
  return terminal;
}

static struct termios settings(void) {
  struct termios present;
  assert_ok(tcgetattr(slave, &present));
  return present;
}

static bool echoes(void) { return settings().c_lflag & ECHO; }

static void log_key(void *context, rondo_handle *stream, const char *data, ssize_t size) {
  (void)context;
  log_event("%zd:%d", size, data[0]);
  rondo_read_stop(stream);
}

static void in_raw_mode_ctrl_c_arrives_as_a_byte(void **state) {
  rondo_handle *terminal = open_terminal(*state);
  assert_ok(rondo_terminal_set_mode(terminal, RONDO_TERMINAL_RAW));
  assert_ok(rondo_read_start(terminal, log_key, NULL));
  assert_int_equal(write(master, "\3", 1), 1);
  assert_ok(rondo_run(*state));
  assert_log("1:3");
}

static void modes_change_and_come_back(void **state) {
  rondo_handle *terminal = open_terminal(*state);
  assert_ok(rondo_terminal_set_mode(terminal, RONDO_TERMINAL_BINARY));
  assert_false(settings().c_oflag & OPOST);
  assert_ok(rondo_terminal_set_mode(terminal, RONDO_TERMINAL_RAW));
  assert_true((settings().c_oflag & OPOST) && !echoes());
  assert_ok(rondo_terminal_set_mode(terminal, RONDO_TERMINAL_NORMAL));
  assert_true(echoes());
  assert_int_equal(rondo_terminal_set_mode(terminal, (rondo_terminal_mode)9), -EINVAL);
}

static void closing_restores_the_terminal_and_leaves_the_descriptor(void **state) {
  rondo_handle *first = open_terminal(*state), *second;
  assert_ok(rondo_terminal_open(*state, &second, slave));
  assert_false(fcntl(slave, F_GETFL) & O_NONBLOCK);
  assert_ok(rondo_terminal_set_mode(first, RONDO_TERMINAL_RAW));
  assert_ok(rondo_terminal_set_mode(second, RONDO_TERMINAL_BINARY));
  assert_ok(rondo_close(first, NULL, NULL));
  assert_ok(rondo_close(second, NULL, NULL));
  assert_true(echoes());
  assert_ok(rondo_run(*state));
}

static void restore(int signal) {
  (void)signal;
  rondo_terminal_restore_all(); // NOLINT(bugprone-signal-handler): safe by its contract
}

static void a_signal_handler_can_restore_the_terminal(void **state) {
  assert_ok(rondo_terminal_set_mode(open_terminal(*state), RONDO_TERMINAL_RAW));
  signal(SIGUSR1, restore);
  raise(SIGUSR1);
  assert_true(echoes());
}

static void both_sides_know_the_size(void **state) {
  rondo_handle *sides[2] = {open_terminal(*state)};
  assert_ok(rondo_terminal_open(*state, &sides[1], master));
  for (int i = 0; i < 2; i++) {
    int columns, rows;
    assert_ok(rondo_terminal_size(sides[i], &columns, &rows));
    assert_true(columns == 91 && rows == 24);
  }
}

static void other_descriptors_are_refused(void **state) {
  rondo_handle *terminal;
  int fd = open("/dev/null", O_RDWR);
  assert_int_equal(rondo_terminal_open(*state, &terminal, fd), -ENOTTY);
  close(fd);
  assert_int_equal(rondo_terminal_open(*state, &terminal, fd), -EBADF);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      loop_test(in_raw_mode_ctrl_c_arrives_as_a_byte),
      loop_test(modes_change_and_come_back),
      loop_test(closing_restores_the_terminal_and_leaves_the_descriptor),
      loop_test(a_signal_handler_can_restore_the_terminal),
      loop_test(both_sides_know_the_size),
      loop_test(other_descriptors_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
