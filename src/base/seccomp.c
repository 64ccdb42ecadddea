#include "base/seccomp.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

SECCOMP_TRIAL static int run_trial(void *trial) {
  syscall(SYS_prctl, PR_SET_DUMPABLE, 0, 0, 0, 0);
  return !((bool (*)(void))trial)();
}

/* The child has its own memory, so that it can forbid a core dump; it sends no SIGCHLD, and no
 * plain wait sees it. */
bool seccomp_forbids(bool (*trial)(void)) {
  if (prctl(PR_GET_SECCOMP) <= 0) return false;
  alignas(16) char stack[16384];
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pid_t child = clone(run_trial, stack + sizeof stack, CLONE_FILES | CLONE_FS, (void *)trial);
  int status = 0;
  bool allowed = child > 0 && waitpid(child, &status, (int)__WCLONE) == child && status == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return !allowed;
}
