#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <rondo/private/layer.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/child.h"
#include "support/loop_fixture.h"
#include "support/temp_dir.h"

#define ARGV(...) ((const char *const[]){__VA_ARGS__, NULL})
#define SHELL(script) ARGV("sh", "-c", script)

enum { NOBODY = 65534 };

static char output[4096];

static void log_exit(void *context, rondo_handle *child, int code, int signal) {
  (void)context;
  log_event("exit:%d,%d", code, signal);
  rondo_close(child, NULL, NULL);
}

static void gather(void *context, rondo_handle *stream, const char *data, ssize_t size) {
  (void)context;
  if (size > 0)
    strncat(output, data, (size_t)size);
  else
    rondo_close(stream, NULL, NULL);
}

static int spawn(rondo_loop *loop, rondo_handle **child, rondo_spawn_options options) {
  options.size = sizeof options;
  return rondo_spawn(loop, child, &options, log_exit, NULL);
}

/* Runs the program to its end, which must be a success. */
static const char *output_of(rondo_loop *loop, rondo_spawn_options options) {
  rondo_handle *child, *out;
  const rondo_stdio stdio[] = {{.mode = RONDO_STDIO_IGNORE},
                               {.mode = RONDO_STDIO_STREAM, .stream = &out}};
  options.stdio = stdio;
  options.stdio_count = 2;
  output[0] = 0;
  assert_ok(spawn(loop, &child, options));
  assert_ok(rondo_read_start(out, gather, NULL));
  assert_ok(rondo_run(loop));
  assert_log("exit:0,0");
  return output;
}

static void await_zombie(pid_t pid) {
  siginfo_t info;
  assert_ok(waitid(P_PID, (id_t)pid, &info, WEXITED | WNOWAIT));
}

static void the_exit_code_or_the_signal_is_reported(void **state) {
  rondo_handle *child;
  assert_ok(spawn(*state, &child, (rondo_spawn_options){.argv = SHELL("exit 7")}));
  assert_ok(rondo_run(*state));
  assert_log("exit:7,0");
  assert_ok(spawn(*state, &child, (rondo_spawn_options){.argv = ARGV("sleep", "60")}));
  assert_ok(rondo_process_kill(child, SIGTERM));
  assert_ok(rondo_run(*state));
  assert_log("exit:0,15");
}

static void streams_lead_to_and_from_the_child(void **state) {
  rondo_handle *child, *in, *out;
  const rondo_stdio stdio[] = {{.mode = RONDO_STDIO_STREAM, .stream = &in},
                               {.mode = RONDO_STDIO_STREAM, .stream = &out}};
  rondo_spawn_options options = {
      .argv = SHELL("tr a-z A-Z >/dev/stdout"), .stdio = stdio, .stdio_count = 2};
  output[0] = 0;
  assert_ok(spawn(*state, &child, options));
  assert_ok(rondo_write(in, "quiet", 5, NULL, NULL));
  assert_ok(rondo_shutdown(in, NULL, NULL));
  assert_ok(rondo_read_start(out, gather, NULL));
  assert_ok(rondo_run(*state));
  assert_string_equal(output, "QUIET");
}

static void log_read(void *context, rondo_handle *stream, const char *data, ssize_t size) {
  (void)context, (void)stream;
  log_event("[%.*s]", (int)size, data);
}

static void output_and_its_end_come_before_the_exit(void **state) {
  rondo_handle *child, *out;
  const rondo_stdio stdio[] = {{0}, {.mode = RONDO_STDIO_STREAM, .stream = &out}};
  rondo_spawn_options options = {.argv = ARGV("printf", "words"), .stdio = stdio, .stdio_count = 2};
  assert_ok(spawn(*state, &child, options));
  await_zombie(rondo_process_pid(child));
  assert_ok(rondo_read_start(out, log_read, NULL));
  assert_ok(rondo_run(*state));
  assert_log("[words] [] exit:0,0");
}

static void count_handle(void *count, rondo_handle *handle) {
  (void)handle;
  ++*(int *)count;
}

static void a_failed_spawn_leaves_nothing_behind(void **state) {
  rondo_handle *child = NULL, *out = NULL;
  const rondo_stdio stdio[] = {{.mode = RONDO_STDIO_CHANNEL, .stream = &out},
                               {.mode = RONDO_STDIO_FD, .fd = 999}};
  const struct {
    rondo_spawn_options options;
    int error;
  } cases[] = {
      {{.argv = ARGV("no-such-program"), .stdio = stdio, .stdio_count = 1}, -ENOENT},
      {{.argv = ARGV("no-such-program"), .flags = RONDO_SPAWN_FORK}, -ENOENT},
      {{.argv = ARGV("")}, -ENOENT},
      {{.argv = ARGV(temp_file("plain", "text"))}, -EACCES},
      {{.argv = ARGV("true"), .cwd = temp_path("missing")}, -ENOENT},
      {{.argv = ARGV("true"), .stdio = stdio, .stdio_count = 2}, -EBADF},
      {{.argv = ARGV("true"), .flags = 1 << 20}, -EINVAL},
      {{0}, -EINVAL},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    assert_int_equal(spawn(*state, &child, cases[i].options), cases[i].error);
  int handles = 0;
  rondo_walk(*state, count_handle, &handles);
  assert_int_equal(handles, 0);
  assert_true(!child && !out && !rondo_loop_alive(*state));
  assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

static void a_failure_is_reported_however_many_descriptors_the_child_gets(void **state) {
  enum { MANY = 64 };
  rondo_stdio stdio[MANY];
  for (int i = 0; i < MANY; i++) stdio[i] = (rondo_stdio){RONDO_STDIO_FD, STDERR_FILENO, NULL};
  rondo_handle *child;
  rondo_spawn_options options = {.file = "no-such-program", .stdio = stdio, .stdio_count = MANY};
  assert_int_equal(spawn(*state, &child, options), -ENOENT);
}

static void swap_standard_streams(void *context) {
  (void)context;
  rondo_loop *loop;
  rondo_handle *child;
  assert_ok(rondo_loop_create(&loop, NULL));
  assert_ok(dup2(open("/dev/null", O_WRONLY), STDERR_FILENO));
  const rondo_stdio stdio[] = {{0}, {RONDO_STDIO_FD, 2, NULL}, {RONDO_STDIO_FD, 1, NULL}};
  rondo_spawn_options options = {
      .argv = SHELL("printf to-out; printf to-err >&2"), .stdio = stdio, .stdio_count = 3};
  assert_ok(spawn(loop, &child, options));
  assert_ok(rondo_run(loop));
  assert_ok(rondo_loop_destroy(loop));
}

static void descriptors_may_change_places(void **state) {
  (void)state;
  child_result result = run_in_child(swap_standard_streams, NULL);
  assert_non_null(strstr(result.output, "to-err"));
  assert_null(strstr(result.output, "to-out"));
}

/* As with execvp, glibc gives a script without this line to the shell, and musl does not. */
#ifdef __GLIBC__
#define FIRST_LINE ""
#else
#define FIRST_LINE "#!/bin/sh\n"
#endif

static void the_program_is_sought_in_the_childs_path_and_directory(void **state) {
  assert_ok(chmod(temp_file("script", FIRST_LINE "printf \"$WORD $1\""), 0755));
  rondo_spawn_options options = {
      .argv = ARGV("script", "argument"),
      .env = ARGV("PATH=/nowhere:", "WORD=word"),
      .cwd = temp_dir(),
  };
  assert_string_equal(output_of(*state, options), "word argument");
}

static void the_child_starts_with_no_signal_blocked_or_ignored(void **state) {
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &blocked, NULL);
  signal(SIGPIPE, SIG_IGN);
  rondo_spawn_options options = {
      .argv = ARGV("grep", "-cE", "^Sig(Blk|Ign):.*00000$", "/proc/self/status")};
  assert_string_equal(output_of(*state, options), "2\n");
  sigset_t afterwards;
  pthread_sigmask(SIG_UNBLOCK, &blocked, &afterwards);
  assert_true(sigismember(&afterwards, SIGUSR1));
  assert_ptr_equal(signal(SIGPIPE, SIG_DFL), SIG_IGN);
}

static void a_detached_child_leads_its_session(void **state) {
  rondo_handle *child;
  rondo_spawn_options options = {.argv = ARGV("sleep", "60"), .flags = RONDO_SPAWN_DETACHED};
  assert_ok(spawn(*state, &child, options));
  assert_int_equal(getsid(rondo_process_pid(child)), rondo_process_pid(child));
  assert_ok(rondo_process_kill(child, SIGKILL));
  assert_ok(rondo_run(*state));
}

static void only_the_child_changes_its_user(void **state) {
  skip_if_emulated("second user in its namespace");
  rondo_spawn_options options = {.argv = SHELL("echo $(id -u) $(id -G)"),
                                 .flags = RONDO_SPAWN_SET_UID | RONDO_SPAWN_SET_GID,
                                 .uid = getuid() ? 0 : NOBODY,
                                 .gid = getuid() ? 0 : NOBODY};
  rondo_handle *child;
  if (getuid()) {
    assert_int_equal(spawn(*state, &child, options), -EPERM);
    return;
  }
  assert_string_equal(output_of(*state, options), "65534 65534\n");
  assert_int_equal(geteuid(), 0);
}

static void change_umask(void) { umask(077); }

static void spawn_with_a_fork_handler(void *context) {
  (void)context;
  rondo_loop *loop;
  assert_ok(rondo_loop_create(&loop, NULL));
  umask(022);
  pthread_atfork(NULL, NULL, change_umask);
  rondo_spawn_options options = {.argv = SHELL("umask"), .flags = RONDO_SPAWN_FORK};
  assert_string_equal(output_of(loop, options), "0077\n");
  assert_ok(rondo_loop_destroy(loop));
}

static void fork_handlers_run_on_request(void **state) {
  (void)state;
  assert_child_passes(spawn_with_a_fork_handler, NULL);
}

static void a_collected_child_cannot_be_killed(void **state) {
  rondo_handle *child;
  rondo_spawn_options options = {.size = sizeof options, .file = "true"};
  assert_ok(rondo_spawn(*state, &child, &options, NULL, NULL));
  pid_t pid = rondo_process_pid(child);
  assert_ok(rondo_run(*state));
  assert_int_equal(rondo_process_kill(child, SIGKILL), -ESRCH);
  assert_int_equal(rondo_process_pid(child), pid);
  assert_int_equal(rondo_process_start(child, &options), -EALREADY);
}

static void the_child_of_a_closed_handle_leaves_no_zombie(void **state) {
  rondo_handle *child;
  assert_ok(spawn(*state, &child, (rondo_spawn_options){.file = "true"}));
  pid_t pid = rondo_process_pid(child);
  assert_ok(rondo_close(child, NULL, NULL));
  await_zombie(pid);
  assert_ok(spawn(*state, &child, (rondo_spawn_options){.argv = SHELL("exit 1")}));
  assert_ok(rondo_run(*state));
  assert_log("exit:1,0");
  assert_int_equal(waitpid(pid, NULL, WNOHANG), -1);
}

static void a_child_that_another_wait_took_is_reported(void **state) {
  rondo_handle *child;
  assert_ok(spawn(*state, &child, (rondo_spawn_options){.file = "true"}));
  assert_ok(waitpid(rondo_process_pid(child), NULL, 0));
  assert_ok(rondo_run(*state));
  assert_log("exit:-10,0");
}

static void revive_and_run(void *loop) {
  assert_ok(rondo_loop_revive(loop));
  assert_ok(rondo_run(loop));
  assert_log("exit:-10,0");
}

static void a_fork_does_not_wait_for_its_parents_children(void **state) {
  rondo_handle *child;
  assert_ok(spawn(*state, &child, (rondo_spawn_options){.argv = ARGV("sleep", "60")}));
  assert_child_passes(revive_and_run, *state);
  assert_ok(rondo_process_kill(child, SIGKILL));
  assert_ok(rondo_run(*state));
  assert_log("exit:0,9");
}

static void add_code(void *sum, rondo_handle *child, int code, int signal) {
  *(int *)sum += code + signal;
  rondo_close(child, NULL, NULL);
}

static void *spawn_ten(void *sum) {
  rondo_loop *loop;
  rondo_handle *child;
  assert_ok(rondo_loop_create(&loop, NULL));
  rondo_spawn_options options = {.size = sizeof options, .argv = SHELL("exit 3")};
  for (int i = 0; i < 10; i++) assert_ok(rondo_spawn(loop, &child, &options, add_code, sum));
  assert_ok(rondo_run(loop));
  assert_ok(rondo_loop_destroy(loop));
  return NULL;
}

static void each_loop_collects_its_own_children(void **state) {
  (void)state;
  pthread_t other;
  int sums[2] = {0};
  assert_int_equal(pthread_create(&other, NULL, spawn_ten, &sums[0]), 0);
  spawn_ten(&sums[1]);
  pthread_join(other, NULL);
  assert_true(sums[0] == 30 && sums[1] == 30);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      loop_test(the_exit_code_or_the_signal_is_reported),
      loop_test(streams_lead_to_and_from_the_child),
      loop_test(output_and_its_end_come_before_the_exit),
      loop_test(a_failed_spawn_leaves_nothing_behind),
      loop_test(a_failure_is_reported_however_many_descriptors_the_child_gets),
      loop_test(descriptors_may_change_places),
      loop_test(the_program_is_sought_in_the_childs_path_and_directory),
      loop_test(the_child_starts_with_no_signal_blocked_or_ignored),
      loop_test(a_detached_child_leads_its_session),
      loop_test(only_the_child_changes_its_user),
      loop_test(fork_handlers_run_on_request),
      loop_test(a_collected_child_cannot_be_killed),
      loop_test(the_child_of_a_closed_handle_leaves_no_zombie),
      loop_test(a_child_that_another_wait_took_is_reported),
      loop_test(a_fork_does_not_wait_for_its_parents_children),
      loop_test(each_loop_collects_its_own_children),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
