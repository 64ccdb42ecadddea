#include "base/migration.h"

#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/seccomp.h"

static bool forbidden;

SECCOMP_TRIAL static bool touch_affinity_calls(void) {
  syscall(SYS_sched_getaffinity, 0, 0, NULL);
  syscall(SYS_sched_setaffinity, 0, 0, NULL);
  return true;
}

static void find_out_if_forbidden(void) { forbidden = seccomp_forbids(touch_affinity_calls); }

void migrate_to(int cpu) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_out_if_forbidden);
  cpu_set_t allowed, only;
  if (forbidden || sched_getaffinity(0, sizeof allowed, &allowed) < 0) return;
  if (!CPU_ISSET(cpu, &allowed)) return;
  CPU_ZERO(&only);
  CPU_SET(cpu, &only);
  if (sched_setaffinity(0, sizeof only, &only) == 0) sched_setaffinity(0, sizeof allowed, &allowed);
}
