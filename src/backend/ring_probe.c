#include "backend/ring_probe.h"

#include <errno.h>
#include <liburing.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "os/seccomp.h"

/* The last process that opened a ring. It guards no other memory. */
static _Atomic pid_t opened_by;

int ring_open(struct io_uring *ring, unsigned submissions, unsigned completions) {
  seccomp_review();
  if (!seccomp_allows(CALLS_RING)) return -EPERM;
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
