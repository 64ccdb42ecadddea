#include "os/time_slice.h"

#include <sched.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/seccomp.h"

enum { SHORTEST_SLICE_NS = 100000 };

/* The kernel's struct sched_attr, which only the newest C libraries declare. */
typedef struct scheduling {
  uint32_t size, policy;
  uint64_t flags;
  int32_t nice;
  uint32_t priority;
  uint64_t runtime, deadline, period;
} scheduling;

void time_slice_shorten(void) {
  scheduling own = {0};
  if (!seccomp_allows(CALLS_TIME_SLICE) || syscall(SYS_sched_getattr, 0, &own, sizeof own, 0) < 0)
    return;
  own.runtime = SHORTEST_SLICE_NS;
  if (own.policy == SCHED_OTHER) syscall(SYS_sched_setattr, 0, &own, 0);
}
