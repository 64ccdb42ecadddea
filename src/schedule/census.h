/* Asks the kernel what the world's threads are doing. Virtual time may pass only while none of them
 * could answer first. */
#ifndef SCHEDULE_CENSUS_H
#define SCHEDULE_CENSUS_H

#include "schedule/world.h"

typedef struct census {
  bool busy;      /* a thread other than the caller runs, or could */
  bool uncertain; /* a process that is not on rondo waits, perhaps for a time or for the network */
  bool listening; /* one waits for input, which any actor may give it */
  unsigned strangers;
  rondo_time cpu; /* that the busy threads have used in their lives */
} census;

/* With `skip_waiting`, actors that wait for the baton do not count. */
census census_take(bool skip_waiting);

/* The same for the other threads of this process. */
census census_of_threads(void);

typedef struct thread_facts {
  char state; /* as ps shows it; 0 if the thread has ended */
  int parent;
  rondo_time cpu;
} thread_facts;

thread_facts thread_inspect(int pid, int tid);

/* Tells when busy threads have been waited for long enough. It goes by their CPU time, so that a
 * loaded machine gives the same answer. Zeroed, it is ready for use. */
typedef struct patience {
  rondo_time began, last_cpu, used;
} patience;

#define PATIENCE (500 * RONDO_MILLISECOND)

bool patience_is_over(patience *patience, rondo_time cpu, rondo_time limit);

#endif
