#include "os/seccomp.h"

#include <errno.h>
#include <pthread.h>
#include <rondo/private/layer.h>
#include <rondo/private/tools.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* An answer is the number of filters that it holds for, and below that the calls that they allow.
 * Filters are only ever added, so the number tells whether an answer is out of date. */
#define ANSWER_VARIABLE "RONDO_SECCOMP"
enum { FILTERS_SHIFT = 8 };

atomic_uint seccomp_refused;

static atomic_ulong own_answer;

static bool is_filtered(void) {
  int mode = prctl(PR_GET_SECCOMP);
  return mode > 0 || (mode < 0 && errno != EINVAL);
}

/* 0 if the kernel does not say, as before Linux 5.9. */
static unsigned long count_filters(void) {
  static const char label[] = "Seccomp_filters:";
  FILE *status = fopen("/proc/thread-self/status", "re");
  if (!status) return 0;
  unsigned long count = 0;
  for (char line[128]; !count && fgets(line, sizeof line, status);)
    if (strncmp(line, label, sizeof label - 1) == 0) count = strtoul(line + sizeof label, NULL, 10);
  (void)fclose(status);
  return count;
}

/* The calls that this thread may make, or -1 if nobody has asked about its filters. */
static int known_answer(void) {
  if (!is_filtered()) return CALLS_ALL;
  const char *inherited = secure_getenv(ANSWER_VARIABLE);
  unsigned long answer = own_answer || !inherited ? own_answer : strtoul(inherited, NULL, 16);
  unsigned long filters = answer >> FILTERS_SHIFT;
  return filters && filters == count_filters() ? (int)(answer & CALLS_ALL) : -1;
}

/* Threads may have different filters, so what one is refused is refused to all. */
void seccomp_review(void) {
  int allowed = known_answer();
  seccomp_refused |= allowed < 0 ? CALLS_ALL : ~(unsigned)allowed;
}

/* These run in a bare child, of which the sanitizers know nothing. */
#define IN_BARE_CHILD __attribute__((no_sanitize("address", "thread")))

IN_BARE_CHILD static bool reaches_kernel(long call) {
  return syscall(call, -1, 0L, 0L, 0L, 0L, 0L) >= 0 || errno == EBADF;
}

IN_BARE_CHILD static bool can_vfork(void) {
  pid_t child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
  if (!child) _exit(0);
  if (child > 0) waitpid(child, NULL, 0);
  return child > 0;
}

/* Each call is given a bad descriptor or no options, so it does nothing. The caller finds out what
 * a filter answers to those whose error is not looked at. */
IN_BARE_CHILD static int make_calls(void *wanted) {
  syscall(SYS_prctl, PR_SET_DUMPABLE, 0, 0, 0, 0);
  int calls = *(int *)wanted;
  if (calls & CALLS_RING) {
    syscall(SYS_io_uring_setup, 0, NULL);
    if (!reaches_kernel(SYS_io_uring_enter)) calls &= ~CALLS_RING;
  }
  if (calls & CALLS_INLINE_FILES) {
    syscall(SYS_openat2, -1, NULL, NULL, 0);
    syscall(SYS_preadv2, -1, NULL, 0, 0, 0, 0);
  }
  if (calls & CALLS_PRECISE_WAIT) {
    syscall(SYS_epoll_pwait2, -1, NULL, 0, NULL, NULL, 0);
    syscall(SYS_ppoll, NULL, 0, &(struct timespec){0}, NULL, 0);
  }
  if (calls & CALLS_TIMERFD) {
    syscall(SYS_timerfd_create, -1, 0);
    syscall(SYS_timerfd_settime, -1, 0, NULL, NULL);
  }
  if (calls & CALLS_SOCKET_IO && !(reaches_kernel(SYS_recvfrom) && reaches_kernel(SYS_sendto)))
    calls &= ~CALLS_SOCKET_IO;
  if (calls & CALLS_VFORK && !can_vfork()) calls &= ~CALLS_VFORK;
  if (calls & CALLS_TIME_SLICE) {
    syscall(SYS_sched_getattr, 0, NULL, 0, 0);
    syscall(SYS_sched_setattr, 0, NULL, 0);
  }
  return calls;
}

/* Gives those of `calls` that are allowed, or -1 if the child was killed. It has its own memory, so
 * that it can forbid a core dump; it sends no SIGCHLD, and no plain wait sees it. */
static int try_in_child(int calls) {
  alignas(16) char stack[16384];
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pid_t child = clone(make_calls, stack + sizeof stack, CLONE_FILES | CLONE_FS, &calls);
  int status = 0;
  bool survived = child > 0 && waitpid(child, &status, (int)__WCLONE) == child && WIFEXITED(status);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return survived ? WEXITSTATUS(status) : -1;
}

void seccomp_ask(void) {
  if (known_answer() >= 0) return;
  int allowed = try_in_child(CALLS_ALL);
  if (allowed < 0) {
    allowed = 0;
    for (int calls = 1; calls < CALLS_ALL; calls *= 2)
      allowed |= try_in_child(calls) > 0 ? calls : 0;
  }
  own_answer = count_filters() << FILTERS_SHIFT | (unsigned)allowed;
  seccomp_refused = ~(unsigned)allowed;
}

int rondo_seccomp_export(void) {
  if (getenv(ANSWER_VARIABLE) || !is_filtered()) return 0;
  seccomp_ask();
  char text[24];
  (void)snprintf(text, sizeof text, "%lx", own_answer);
  return setenv(ANSWER_VARIABLE, text, 1);
}

void rondo_seccomp_filter_added(void) { seccomp_refused = CALLS_ALL; }
