#include "child.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "test.h"

static void become_child(int output) {
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  close(output);
  /* cmocka would otherwise catch the failure, and run the remaining tests in this process too. */
  setenv("CMOCKA_TEST_ABORT", "1", 1);
  static const int caught[] = {SIGFPE, SIGILL, SIGSEGV, SIGBUS, SIGSYS};
  for (size_t i = 0; i < sizeof caught / sizeof *caught; i++) signal(caught[i], SIG_DFL);
  alarm(60);
}

child_result run_in_child(void (*body)(void *context), void *context) {
  int output = memfd_create("child output", MFD_CLOEXEC);
  assert_ok(output);
  fflush(NULL);
  pid_t child = fork();
  assert_ok(child);
  if (child == 0) {
    become_child(output);
    body(context);
    exit(0);
  }

  int status = 0;
  while (waitpid(child, &status, 0) < 0) assert_int_equal(errno, EINTR);
  child_result result = {.status =
                             WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status)};
  assert_ok(pread(output, result.output, sizeof result.output - 1, 0));
  close(output);
  return result;
}

void assert_child_passes(void (*body)(void *context), void *context) {
  child_result result = run_in_child(body, context);
  if (result.status != 0) fail_msg("the child ended with %d:\n%s", result.status, result.output);
}
