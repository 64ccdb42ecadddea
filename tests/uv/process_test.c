#include <signal.h>
#include <sys/wait.h>

#include "support/uv_fixture.h"

static uv_process_t process;
static uv_pipe_t out;

static void log_exit(uv_process_t *ended, int64_t code, int signal) {
  log_event("exit:%d,%d", (int)code, signal);
  assert_false(uv_is_active((uv_handle_t *)ended));
}

static void supply(uv_handle_t *handle, size_t size, uv_buf_t *buffer) {
  (void)handle, (void)size;
  static char bytes[256];
  *buffer = uv_buf_init(bytes, sizeof bytes);
}

static void log_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  (void)stream;
  if (size > 0) log_event("[%.*s]", (int)size, buffer->base);
  if (size < 0) log_event("%s", uv_err_name((int)size));
}

static int spawn_and_read(uv_loop_t *loop, char **args, char **env) {
  assert_ok(uv_pipe_init(loop, &out, 0));
  uv_stdio_container_t stdio[] = {
      {.flags = UV_IGNORE},
      {.flags = UV_CREATE_PIPE | UV_WRITABLE_PIPE, .data.stream = (uv_stream_t *)&out}};
  uv_process_options_t options = {
      .exit_cb = log_exit, .file = args[0], .args = args, .env = env, .stdio = stdio};
  options.stdio_count = 2;
  int error = uv_spawn(loop, &process, &options);
  assert_ok(uv_read_start((uv_stream_t *)&out, supply, log_read));
  return error;
}

static void await_zombie(void) {
  siginfo_t info;
  assert_ok(waitid(P_PID, (id_t)process.pid, &info, WEXITED | WNOWAIT));
}

static void output_and_its_end_come_before_the_exit(void **state) {
  assert_ok(spawn_and_read(*state, (char *[]){"sh", "-c", "printf words; exit 3", NULL}, NULL));
  await_zombie();
  uv_run(*state, UV_RUN_DEFAULT);
  assert_log("[words] EOF exit:3,0");
  assert_int_equal(uv_process_kill(&process, 0), UV_ESRCH);
}

static void the_child_gets_exactly_the_environment_it_was_given(void **state) {
  assert_ok(spawn_and_read(*state, (char *[]){"env", NULL}, (char *[]){"ONLY=this", NULL}));
  await_zombie();
  uv_run(*state, UV_RUN_DEFAULT);
  assert_log("[ONLY=this\n] EOF exit:0,0");
}

static void a_failed_spawn_still_opens_its_pipes(void **state) {
  assert_int_equal(spawn_and_read(*state, (char *[]){"no-such-program", NULL}, NULL), UV_ENOENT);
  assert_false(uv_is_active((uv_handle_t *)&process));
  uv_run(*state, UV_RUN_DEFAULT);
  assert_log("EOF");
}

static void the_child_of_a_closed_handle_is_left_to_the_program(void **state) {
  assert_ok(spawn_and_read(*state, (char *[]){"sleep", "60", NULL}, NULL));
  uv_close((uv_handle_t *)&process, NULL);
  assert_ok(uv_kill(process.pid, SIGKILL));
  await_zombie();
  uv_run(*state, UV_RUN_DEFAULT);
  assert_log("EOF");
  assert_int_equal(waitpid(process.pid, NULL, 0), process.pid);
}

static void a_handle_whose_stdio_was_refused_needs_no_close(void **state) {
  skip_without_rondo();
  uv_loop_t loop;
  uv_stdio_container_t stdio = {.flags = UV_INHERIT_FD, .data.fd = -1};
  uv_process_options_t options = {.file = "true", .stdio = &stdio, .stdio_count = 1};
  assert_ok(uv_loop_init(&loop));
  assert_int_equal(uv_spawn(&loop, &process, &options), UV_EINVAL);
  assert_ok(uv_loop_close(&loop));
  assert_int_equal(uv_spawn(*state, &process, &options), UV_EINVAL);
  uv_close((uv_handle_t *)&process, NULL);
}

static void collect_any_child(uv_signal_t *handle, int signal) {
  (void)handle, (void)signal;
  log_event("signal:%d", waitpid(-1, NULL, WNOHANG));
}

static void an_exit_is_reported_before_the_programs_own_sigchld(void **state) {
  (void)state;
  /* libuv goes by address, and Node's handles lie above its loop. */
  struct {
    uv_loop_t loop;
    uv_signal_t signal;
  } own;
  char *args[] = {"true", NULL};
  assert_ok(uv_loop_init(&own.loop));
  assert_ok(uv_signal_init(&own.loop, &own.signal));
  assert_ok(uv_signal_start(&own.signal, collect_any_child, SIGCHLD));
  assert_ok(uv_spawn(&own.loop, &process,
                     &(uv_process_options_t){.exit_cb = log_exit, .file = "true", .args = args}));
  while (!*log_contents()) uv_run(&own.loop, UV_RUN_ONCE);
  assert_log("exit:0,0 signal:-1");
  close_all_handles(&own.loop);
  assert_ok(uv_loop_close(&own.loop));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      uv_test(output_and_its_end_come_before_the_exit),
      uv_test(the_child_gets_exactly_the_environment_it_was_given),
      uv_test(a_failed_spawn_still_opens_its_pipes),
      uv_test(the_child_of_a_closed_handle_is_left_to_the_program),
      uv_test(a_handle_whose_stdio_was_refused_needs_no_close),
      uv_test(an_exit_is_reported_before_the_programs_own_sigchld),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
