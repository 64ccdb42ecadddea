#include "backend/ring_probe.h"

#include <errno.h>
#include <liburing.h>
#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* The last process that opened a ring. */
static _Atomic pid_t opened_by;

/* Makes both system calls that a ring needs. Their arguments are wrong, so they open nothing. */
__attribute__((no_sanitize("address", "thread"))) static int touch_ring_calls(void *unused) {
  (void)unused;
  syscall(SYS_prctl, PR_SET_DUMPABLE, 0, 0, 0, 0);
  syscall(SYS_io_uring_setup, 0, NULL);
  return syscall(SYS_io_uring_enter, -1, 0, 0, 0, NULL, 0) < 0 && errno != EBADF;
}

/* A seccomp filter may answer a call by killing the process, so a child finds out first. It has its
 * own memory, so that it can forbid a core dump; it sends no SIGCHLD, and no plain wait sees it. */
static bool filter_forbids_ring(void) {
  if (prctl(PR_GET_SECCOMP) <= 0) return false;
  alignas(16) char stack[16384];
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pid_t child = clone(touch_ring_calls, stack + sizeof stack, CLONE_FILES | CLONE_FS, NULL);
  int status = 0;
  bool allowed = child > 0 && waitpid(child, &status, (int)__WCLONE) == child && status == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return !allowed;
}

int ring_open(struct io_uring *ring, unsigned submissions, unsigned completions) {
  if (filter_forbids_ring()) return -EPERM;
  struct io_uring_params params = {.flags = IORING_SETUP_SINGLE_ISSUER |
                                            IORING_SETUP_DEFER_TASKRUN | IORING_SETUP_TASKRUN_FLAG |
                                            IORING_SETUP_CQSIZE | IORING_SETUP_SUBMIT_ALL,
                                   .cq_entries = completions};
  int error = io_uring_queue_init_params(submissions, ring, &params);
  if (!error) atomic_store(&opened_by, getpid());
  /* A kernel before 6.1 does not know DEFER_TASKRUN. */
  return error == -EINVAL ? -ENOSYS : error;
}

int ring_probe(void) {
  if (atomic_load(&opened_by) == getpid() && prctl(PR_GET_SECCOMP) <= 0) return 0;
  struct io_uring ring;
  int error = ring_open(&ring, 1, 2);
  if (!error) io_uring_queue_exit(&ring);
  return error;
}
