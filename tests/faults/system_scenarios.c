#include <errno.h>
#include <fcntl.h>
#include <pty.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "library_scenarios.h"

enum { MESSAGE = 1000 };

static size_t received;
static int left, master;

static void count_down(void) {
  if (--left == 0) reach_goal();
}

static void on_message(void *unused, rondo_handle *stream, const char *data, ssize_t size) {
  (void)unused;
  if (!ok(size)) return;
  CHECK(size > 0);
  check_payload(&received, data, (size_t)size);
  if (received < MESSAGE) return;
  rondo_close(stream, NULL, NULL);
  count_down();
}

static void on_exit_of(void *unused, rondo_handle *child, int code, int signal) {
  (void)unused, (void)child;
  CHECK(!ok(0) || (!code && !signal));
  count_down();
}

void start_child(void) {
  received = 0;
  left = 2;
  rondo_handle *child, *input, *output, *channel;
  const rondo_stdio stdio[] = {{RONDO_STDIO_STREAM, .stream = &input},
                               {RONDO_STDIO_STREAM, .stream = &output},
                               {.mode = RONDO_STDIO_IGNORE},
                               {RONDO_STDIO_CHANNEL, .stream = &channel},
                               {RONDO_STDIO_FD, .fd = STDERR_FILENO}};
  const rondo_spawn_options options = {.size = sizeof options,
                                       .argv = (const char *[]){"cat", NULL},
                                       .env = (const char *[]){NULL},
                                       .cwd = "/",
                                       .stdio = stdio,
                                       .stdio_count = sizeof stdio / sizeof *stdio};
  if (ok(rondo_spawn(loop, &child, &options, on_exit_of, NULL)) &&
      ok(rondo_process_kill(child, 0)) && ok(rondo_read_start(output, on_message, NULL)) &&
      OWED(rondo_write(input, payload(), MESSAGE, on_written, debt)))
    OWED(rondo_shutdown(input, on_done, debt));
}

static void on_signal(void *handle, int signal) {
  CHECK(signal == SIGUSR1);
  rondo_close(*(rondo_handle **)handle, NULL, NULL);
  count_down();
}

static bool wait_for_signal(rondo_handle **handle, unsigned flags) {
  return ok(rondo_signal_create(loop, handle, on_signal, handle)) &&
         ok(rondo_signal_start(*handle, SIGUSR1, flags));
}

void start_signals(void) {
  static rondo_handle *handles[2];
  left = 2;
  if (wait_for_signal(&handles[0], RONDO_SIGNAL_ONCE) && wait_for_signal(&handles[1], 0))
    raise(SIGUSR1);
}

static void on_terminal_written(void *debt, int status, size_t written) {
  on_written(debt, status, written);
  if (ok(0)) CHECK(write(master, payload(), MESSAGE) == MESSAGE);
}

void start_terminal(void) {
  received = 0;
  left = 1;
  int slave, columns, rows;
  CHECK(openpty(&master, &slave, NULL, NULL, NULL) == 0);
  own_fd(master);
  rondo_handle *terminal;
  if (ok(rondo_terminal_open(loop, &terminal, own_fd(slave))) &&
      ok(rondo_terminal_set_mode(terminal, RONDO_TERMINAL_BINARY)) &&
      ok(rondo_terminal_size(terminal, &columns, &rows)) &&
      ok(rondo_read_start(terminal, on_message, NULL)))
    OWED(rondo_write(terminal, payload(), MESSAGE, on_terminal_written, debt));
}

/* The descriptor blocks, so an event that is not true would hang the loop. */
static void on_readable(void *watch, unsigned events) {
  CHECK(events == RONDO_READABLE);
  rondo_handle *handle = *(rondo_handle **)watch;
  char data[MESSAGE];
  on_message(NULL, handle, data, read(rondo_handle_fd(handle), data, sizeof data));
}

static void write_message(void *stream) {
  if (ok(0)) OWED(rondo_write(stream, payload(), MESSAGE, on_written, debt));
}

void start_pipe(void) {
  received = 0;
  left = 1;
  int ends[2];
  CHECK(pipe(ends) == 0);
  own_fd(ends[0]);
  static rondo_handle *stream, *watch;
  if (ok(rondo_pipe_open(loop, &stream, own_fd(ends[1]), RONDO_STREAM_BORROWED)) &&
      ok(rondo_watch_create(loop, &watch, ends[0], on_readable, &watch)) &&
      ok(rondo_watch_set(watch, RONDO_READABLE)))
    ok(rondo_set_immediate(loop, write_message, stream));
}

static void on_event(void *watch, const char *name, unsigned events) {
  (void)name, (void)events;
  rondo_close(*(rondo_handle **)watch, NULL, NULL);
  count_down();
}

/* A revival that failed may be tried again. */
void start_fork(void) {
  static rondo_handle *signal, *watch;
  left = 2;
  if (!wait_for_signal(&signal, 0) ||
      !ok(rondo_file_watch_create(loop, &watch, on_event, &watch)) ||
      !ok(rondo_file_watch_start(watch, ".")))
    return;
  scenario_move_to_child();
  int status = rondo_loop_revive(loop);
  if (status) {
    scenario_lift_fault();
    CHECK(rondo_loop_revive(loop) == 0);
  }
  raise(SIGUSR1);
  own_fd(creat("file", 0600));
}
