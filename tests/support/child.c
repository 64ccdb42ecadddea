#include "child.h"

#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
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

static int running_threads(void) {
  glob_t threads;
  assert_int_equal(glob("/proc/self/task/*/stat", 0, NULL, &threads), 0);
  int count = 0;
  for (size_t i = 0; i < threads.gl_pathc; i++) {
    char text[64];
    FILE *file = fopen(threads.gl_pathv[i], "re");
    if (!file) continue; /* It has ended. */
    count += fgets(text, sizeof text, file) && !strstr(text, ") S ");
    (void)fclose(file);
  }
  globfree(&threads);
  return count;
}

/* One that falls asleep during the count may have woken another that was counted before. */
static bool other_threads_sleep(void) {
  struct rusage before, after;
  getrusage(RUSAGE_SELF, &before);
  int running = running_threads();
  getrusage(RUSAGE_SELF, &after);
  return running == 1 && after.ru_nvcsw == before.ru_nvcsw;
}

child_result run_in_child(void (*body)(void *context), void *context) {
  int output = memfd_create("child output", MFD_CLOEXEC);
  assert_ok(output);
  fflush(NULL);
  /* GCC's ASan does not lock its allocator over a fork, and a thread that is starting uses it. */
  while (!other_threads_sleep()) usleep(1000);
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
