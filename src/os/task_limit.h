/* The limits on how many threads and processes this process may start. */
#ifndef OS_TASK_LIMIT_H
#define OS_TASK_LIMIT_H

#include <stdbool.h>

/* Whether RLIMIT_NPROC, or the pids.max of a cgroup that can be seen, is below `count`. */
bool task_limit_is_below(unsigned long count);

#endif
